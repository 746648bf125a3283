package dev.verbatim.model.channel;

import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Rts;

/** Writes a body again from its fields. A flyweight's own bytes would say nothing about how it reads them. */
public final class Rewritten {
    private Rewritten() {}

    public static byte[] rts(Rts in) {
        return Rts.of(in.tag(), in.length(), in.writable(), in.source().toList())
                .toBytes();
    }

    public static byte[] control(Control in) {
        Control out = new Control();
        switch (in.type()) {
            case RAIL_ADDRESSES -> out.railAddresses(in.addresses());
            case RAILS_READY -> out.railsReady();
            case RING_OFFER ->
                out.ringOffer(
                        in.slots(), in.slotBytes(), in.immediate(), in.regions().toList());
            case RING_ANSWER -> out.ringAnswer(in.accepted());
            case RING_PARK -> out.ringPark(in.round());
            case RING_PARKED -> out.ringParked(in.round(), in.written());
            case CTS -> out.cts(in.transfer(), in.regions().toList());
            case FIN -> out.fin(in.transfer());
            case DONE -> out.done(in.transfer());
            case GRANT -> out.grant(in.transfer(), in.grantedEnd());
            case KEEPALIVE -> out.keepalive();
            case CLOSE -> out.close(in.end(), in.leaving(), in.taken());
            case CLOSE_CONFIRMED -> out.closeConfirmed();
        }
        return out.toBytes();
    }
}
