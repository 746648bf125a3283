package dev.verbatim.verbs;

import java.util.Arrays;

/** The peer refused a connection, or nothing listens at its address. */
public final class ConnectionRejectedException extends VerbsException {
    private static final long serialVersionUID = 1;

    private final byte[] privateData;

    /** Creates an exception that carries what the peer sent with its refusal. */
    public ConnectionRejectedException(String message, byte[] privateData) {
        super(Reason.REJECTED, message);
        this.privateData = Arrays.copyOf(privateData, ConnectionRequest.MAX_REJECT_BYTES);
    }

    /** Returns what the peer sent, padded with zeros to {@link ConnectionRequest#MAX_REJECT_BYTES}. */
    public byte[] privateData() {
        return privateData.clone();
    }
}
