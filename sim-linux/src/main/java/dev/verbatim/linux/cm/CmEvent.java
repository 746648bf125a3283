package dev.verbatim.linux.cm;

import dev.verbatim.linux.abi.CmStructs.ConnParam;
import dev.verbatim.linux.abi.CmStructs.EventResponse;
import dev.verbatim.linux.abi.Rdma;
import dev.verbatim.verbs.provider.ConnectionOffer;
import java.lang.foreign.MemorySegment;

/**
 * An event that waits to be read.
 *
 * @param owner the identifier that it is reported to
 * @param subject the same, or for a request the new identifier
 * @param response with its parameters filled in
 */
record CmEvent(CmId owner, CmId subject, MemorySegment response) {
    /** Some values of {@code enum rdma_cm_event_type}. */
    enum Type {
        ADDR_RESOLVED,
        ADDR_ERROR,
        ROUTE_RESOLVED,
        CONNECT_REQUEST,
        CONNECT_RESPONSE,
        UNREACHABLE,
        REJECTED,
        ESTABLISHED,
        DISCONNECTED,
        TIMEWAIT_EXIT
    }

    static CmEvent of(CmId owner, CmId subject, Type type, int status) {
        MemorySegment response = EventResponse.STRUCT.create();
        EventResponse.ID.set(response, subject.handle);
        EventResponse.EVENT.set(response, Rdma.CM_EVENTS.codeOf(type));
        EventResponse.STATUS.set(response, status);
        return new CmEvent(owner, subject, response);
    }

    MemorySegment parameters() {
        return EventResponse.PARAM.in(response);
    }

    /** Adds private data, which arrives padded to all the room that its message has. */
    CmEvent withData(byte[] data, int room) {
        ConnParam.PRIVATE_DATA.set(parameters(), data);
        ConnParam.PRIVATE_DATA_LEN.set(parameters(), room);
        return this;
    }

    /** Adds a peer's offer, with the read depths as this end sees them. */
    CmEvent withOffer(ConnectionOffer offer, int room) {
        ConnParam.QP_NUM.set(parameters(), offer.queuePairNumber());
        ConnParam.SRQ.set(parameters(), offer.usesSharedQueue() ? 1 : 0);
        ConnParam.RESPONDER_RESOURCES.set(parameters(), offer.readsInitiated());
        ConnParam.INITIATOR_DEPTH.set(parameters(), offer.readsServed());
        ConnParam.RETRY_COUNT.set(parameters(), offer.retryCount());
        ConnParam.RNR_RETRY_COUNT.set(parameters(), offer.rnrRetryCount());
        return withData(offer.privateData(), room);
    }
}
