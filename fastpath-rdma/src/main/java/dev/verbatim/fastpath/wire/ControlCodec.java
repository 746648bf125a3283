package dev.verbatim.fastpath.wire;

import java.nio.ByteBuffer;

/** The byte form of control packets. */
final class ControlCodec {
    private ControlCodec() {}

    static void write(Control control, ByteBuffer out) {
        switch (control) {
            case Control.RailAddresses rails -> Fields.putAddresses(out.put((byte) 1), rails.addresses());
            case Control.RailsReady _ -> out.put((byte) 2);
            case Control.RingOffer offer -> {
                Fields.putFlag(out.put((byte) 3).putInt(offer.slots()).putInt(offer.slotBytes()), offer.immediate());
                Regions.of(offer.regions()).write(out);
            }
            case Control.RingAnswer answer -> Fields.putFlag(out.put((byte) 4), answer.accepted());
            case Control.RingPark park -> out.put((byte) 5).putInt(park.round());
            case Control.RingParked parked ->
                out.put((byte) 6).putInt(parked.round()).putInt(parked.written());
            case Control.Target target ->
                target.regions().write(out.put((byte) 7).putInt(target.transfer()));
            case Control.Finish finish -> out.put((byte) 8).putInt(finish.transfer());
            case Control.Done done -> out.put((byte) 9).putInt(done.transfer());
            case Control.Grant grant ->
                out.put((byte) 10).putInt(grant.transfer()).putLong(grant.end());
            case Control.Probe _ -> out.put((byte) 11);
            case Control.Close close -> {
                Fields.putFlag(out.put((byte) 12).putInt(close.end()), close.leaving());
                out.putInt(close.taken());
            }
            case Control.CloseConfirmed _ -> out.put((byte) 13);
        }
    }

    static Control read(ReusedControls reused, ByteBuffer in) {
        int code = in.get();
        return switch (code) {
            case 1 -> new Control.RailAddresses(Fields.addresses(in));
            case 2 -> new Control.RailsReady();
            case 3 ->
                new Control.RingOffer(
                        in.getInt(),
                        in.getInt(),
                        Fields.flag(in),
                        new Regions().read(in).toList());
            case 4 -> new Control.RingAnswer(Fields.flag(in));
            case 5 -> reused.ringPark(in.getInt());
            case 6 -> reused.ringParked(in.getInt(), in.getInt());
            case 7 -> {
                Control.Target target = reused.target(in.getInt());
                target.regions().read(in);
                yield target;
            }
            case 8 -> reused.finish(in.getInt());
            case 9 -> reused.done(in.getInt());
            case 10 -> reused.grant(in.getInt(), in.getLong());
            case 11 -> reused.probe();
            case 12 -> new Control.Close(in.getInt(), Fields.flag(in), in.getInt());
            case 13 -> new Control.CloseConfirmed();
            default -> throw new ProtocolViolation("a control packet of the unknown kind " + code);
        };
    }
}
