package dev.verbatim.model.compatibility;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.eager.RingLayout;
import dev.verbatim.fastpath.eager.RingReceiver;
import dev.verbatim.fastpath.eager.RingSender;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.model.channel.Rewritten;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** One value of each kind that leaves a process, with a different number in each field. Its main prints their bytes. */
final class Samples {
    /** What the build on the class path makes of a value, and what it makes of any bytes after reading them. */
    record Sample(String name, String hex, UnaryOperator<byte[]> reread) {
        Sample(String name, byte[] made, UnaryOperator<byte[]> reread) {
            this(name, HexFormat.of().formatHex(made), reread);
        }
    }

    private static final Gid GID = Gid.fromBytes(HexFormat.of().parseHex("fe800000000000000102030405060708"));
    private static final RemoteRegion REGION = new RemoteRegion(0x7F01_0203_0405L, 5L << 30, 0x8899_AABB);
    private static final List<RemoteRegion> REGIONS = List.of(REGION, new RemoteRegion(0x1000, 5L << 30, 7));
    private static final RemoteMemory MEMORY = new RemoteMemory(REGIONS, Access.setOf(Access.REMOTE_WRITE));
    private static final String JOB = "dev.verbatim.fastpath.job.";
    private static final String ONE_SIDED = "dev.verbatim.onesided.";

    private final List<Sample> all = new ArrayList<>();

    private Samples() {
        addByteForms();
        addChannels();
        addControls();
        addJobs();
        addOneSided();
    }

    static List<Sample> all() {
        return new Samples().all;
    }

    public static void main(String[] arguments) {
        all().forEach(sample -> System.out.println(sample.name() + " " + sample.hex()));
    }

    private <T> void add(String name, T value, Function<T, byte[]> write, Function<byte[], T> read) {
        all.add(new Sample(name, write.apply(value), bytes -> write.apply(read.apply(bytes))));
    }

    private static QueuePairAddress address(LinkLayer link, Mtu mtu) {
        return new QueuePairAddress(link, link == LinkLayer.ETHERNET ? 0 : 0xBEEF, GID, 0xABCDEF, 0x123456, mtu, 200);
    }

    private void addByteForms() {
        add("gid", GID, Gid::toBytes, Gid::fromBytes);
        add("region", REGION, RemoteRegion::toBytes, RemoteRegion::fromBytes);
        for (LinkLayer link : List.of(LinkLayer.ETHERNET, LinkLayer.INFINIBAND)) {
            for (Mtu mtu : Mtu.values()) {
                add(
                        "address/" + link + "/" + mtu.bytes(),
                        address(link, mtu),
                        QueuePairAddress::toBytes,
                        QueuePairAddress::fromBytes);
            }
        }
        for (Access right : List.of(Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC)) {
            add(
                    "memory/" + right,
                    new RemoteMemory(REGIONS, Access.setOf(right)),
                    RemoteMemory::toBytes,
                    RemoteMemory::fromBytes);
        }
    }

    private void addChannels() {
        add("greeting", new Hello(3, 2, 33, 12_288, 4080, 1L << 33, -2), Hello::toBytes, Hello::fromBytes);
        for (String type : List.of("MESSAGES", "REQUEST", "CREDIT", "FRAGMENT", "CONTROL")) {
            byte[] made = new byte[Header.BYTES];
            Header.write(
                    MemorySegment.ofArray(made),
                    0,
                    PacketType.valueOf(type),
                    Wire.ORIGIN,
                    type.equals("CREDIT"),
                    0x0102_0304,
                    5,
                    -6);
            all.add(new Sample("header/" + type, made, Samples::rereadHeader));
        }
        all.add(new Sample("message", message(-7, new byte[] {1, 2, 3}), bytes -> {
            MemorySegment in = MemorySegment.ofArray(bytes);
            long frame = Records.read(in, 0, bytes.length);
            int end = Records.HEADER_BYTES + Records.length(frame);
            return message(Records.tag(frame), Arrays.copyOfRange(bytes, Records.HEADER_BYTES, end));
        }));
        all.add(new Sample("ring", ring(24), bytes -> {
            RingReceiver receiver = new RingReceiver(
                    new RingLayout(2, 64),
                    Arena.ofAuto().allocate(128, 8).copyFrom(MemorySegment.ofArray(bytes)),
                    false);
            receiver.poll();
            return ring(receiver.poll().length);
        }));
        add("request/get", Rts.of(-8, REGION.length(), false, REGIONS), Rewritten::rts, Rts::fromBytes);
        add("request/put", Rts.of(9, 100_000, true, List.of()), Rewritten::rts, Rts::fromBytes);
    }

    private static byte[] rereadHeader(byte[] bytes) {
        Header in = new Header();
        in.read(MemorySegment.ofArray(bytes), bytes.length);
        byte[] out = new byte[bytes.length];
        Header.write(
                MemorySegment.ofArray(out),
                0,
                in.type(),
                in.sequence(),
                in.ringHeld(),
                in.ringCredits(),
                in.creditRail(),
                in.railCredits());
        return out;
    }

    private static byte[] message(int tag, byte[] content) {
        byte[] out = new byte[Records.size(content.length)];
        System.arraycopy(content, 0, out, Records.HEADER_BYTES, content.length);
        Records.frame(MemorySegment.ofArray(out), 0, tag, content.length);
        return out;
    }

    /** Returns two slots with the flags of a packet each. */
    private static byte[] ring(int packetBytes) {
        MemorySegment mirror = Arena.ofAuto().allocate(128, 8);
        RingSender sender = new RingSender(new RingLayout(2, 64), mirror, 1, 0);
        for (int slot = 0; slot < 2; slot++) {
            sender.begin(packetBytes);
            sender.seal(packetBytes);
        }
        return mirror.toArray(ValueLayout.JAVA_BYTE);
    }

    private void addControls() {
        add("RailAddresses", new Control().railAddresses(List.of(address(LinkLayer.ETHERNET, Mtu.BYTES_1024))));
        add("RailsReady", new Control().railsReady());
        add("RingOffer", new Control().ringOffer(16, 4096, true, REGIONS));
        add("RingAnswer", new Control().ringAnswer(true));
        add("RingPark", new Control().ringPark(3));
        add("RingParked", new Control().ringParked(4, -5));
        add("Target", new Control().cts(-6, REGIONS));
        add("Finish", new Control().fin(7));
        add("Done", new Control().done(8));
        add("Grant", new Control().grant(9, 1L << 40));
        add("Probe", new Control().keepalive());
        add("Close", new Control().close(10, true, 11));
        add("CloseConfirmed", new Control().closeConfirmed());
    }

    private void add(String name, Control control) {
        all.add(new Sample("control/" + name, control.toBytes(), bytes -> Rewritten.control(Control.fromBytes(bytes))));
    }

    private void addJobs() {
        for (String literal : List.of("192.0.2.1", "2001:db8::1")) {
            InetSocketAddress address = new InetSocketAddress(InetAddress.ofLiteral(literal), 0xC001);
            add(
                    "invitation/" + literal,
                    create(JOB + "Invitation", address, 0x0102_0304_0506_0708L),
                    Samples::toBytes,
                    bytes -> call(JOB + "Invitation", null, "of", 0, bytes));
        }
        for (Object kind : type(JOB + "Step$Kind").getEnumConstants()) {
            byte[] value = HexFormat.of().parseHex("fbff000102030405060708090a0b0c0d");
            all.add(new Sample("launcher/" + kind, launcherValue(kind, value), bytes -> {
                List<String> pieces = new String(bytes, US_ASCII).lines().toList();
                Object read = create(JOB + "PmiValue", 0, pieces.getFirst());
                IntFunction<Optional<String>> rest = index -> Optional.of(pieces.get(index));
                return launcherValue(
                        call(JOB + "PmiValue", read, "kind"), (byte[]) call(JOB + "PmiValue", read, "complete", rest));
            }));
        }
    }

    private static byte[] launcherValue(Object kind, byte[] value) {
        List<?> pieces = (List<?>) call(JOB + "PmiValue", null, "pieces", kind, value, 16);
        return String.join("\n", pieces.stream().map(String::valueOf).toList()).getBytes(US_ASCII);
    }

    private void addOneSided() {
        String topic = ONE_SIDED + "control.Topic";
        for (Object each : type(topic).getEnumConstants()) {
            add(
                    "onesided/tag/" + each,
                    each,
                    Samples::tagOf,
                    bytes -> call(topic, null, "withTag", reader(bytes).getInt()));
        }
        ByteBuffer payload = ByteBuffer.wrap(new byte[] {1, 2, 3});
        VerbsException failure = new VerbsException(VerbsException.Reason.PIN_LIMIT, "no room");
        addMessage(
                "contribution",
                "collective.Contribution",
                create(ONE_SIDED + "collective.Contribution", "barrier()", null, payload));
        addMessage(
                "contribution/failed",
                "collective.Contribution",
                create(ONE_SIDED + "collective.Contribution", "allocate(WHOLE)", failure, payload));
        addMessage(
                "move",
                "firehose.Move",
                create(ONE_SIDED + "firehose.Move", 1L, 2L, 3L << 32, 4, List.of(5L, 6L), payload));
        addMessage("granted", "firehose.Moved", create(ONE_SIDED + "firehose.Moved$Granted", 7L, 8L << 32, MEMORY));
        addMessage("refused", "firehose.Moved", create(ONE_SIDED + "firehose.Moved$Refused", 9L, failure));

        String offer = ONE_SIDED + "rank.Offer";
        Object settings = call(OneSidedConfig.class.getName(), OneSidedConfig.defaults(), "resolve");
        RemoteMemory keys = new RemoteMemory(List.of(REGION), MEMORY.rights());
        for (boolean pinned : List.of(true, false)) {
            add(
                    "onesided/offer/" + (pinned ? "pinned" : "on-demand"),
                    create(offer, REGION.length(), pinned, !pinned, 1L << 24, 10L, pinned ? keys : null),
                    value -> {
                        byte[] room = new byte[100];
                        ByteBuffer out = reader(room);
                        call(offer, value, "write", out);
                        return Arrays.copyOf(room, out.position());
                    },
                    bytes -> call(offer, null, "read", reader(bytes), settings));
        }
    }

    private void addMessage(String name, String type, Object value) {
        add(
                "onesided/" + name,
                value,
                each -> (byte[]) call(ONE_SIDED + type, each, "toBytes"),
                bytes -> call(ONE_SIDED + type, null, "read", reader(bytes)));
    }

    private static ByteBuffer reader(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static byte[] toBytes(Object value) {
        return (byte[]) call(value.getClass().getName(), value, "toBytes");
    }

    // The messages of jobs and of onesided are private to their packages.

    private static byte[] tagOf(Object topic) {
        try {
            Field tag = topic.getClass().getDeclaredField("tag");
            tag.setAccessible(true);
            return reader(new byte[Integer.BYTES]).putInt(tag.getInt(topic)).array();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the tag of " + topic, e);
        }
    }

    private static Class<?> type(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException e) {
            throw new LinkageError(name, e);
        }
    }

    private static Object create(String type, Object... arguments) {
        try {
            Constructor<?> constructor = type(type).getDeclaredConstructors()[0];
            constructor.setAccessible(true);
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type, e);
        }
    }

    private static Object call(String type, Object target, String name, Object... arguments) {
        try {
            Method method = Arrays.stream(type(type).getDeclaredMethods())
                    .filter(each -> each.getName().equals(name))
                    .findFirst()
                    .orElseThrow(NoSuchMethodException::new);
            method.setAccessible(true);
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type + "." + name, e);
        }
    }
}
