package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.fault.Schedule;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The text form of a scenario: a prefix, then in Base64 the release, the fields and a checksum. The release comes first
 * and the checksum last in every version, so that any release can tell a foreign token from a damaged one.
 */
@SuppressWarnings("EnumOrdinal") // Fault keeps its order.
final class Token {
    static final String RELEASE = readRelease();

    private static final String PREFIX = "vb-";

    private Token() {}

    private static String readRelease() {
        try (InputStream in = requireNonNull(Token.class.getResourceAsStream("release.txt"), "release.txt")) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String encode(Scenario scenario, String release) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeUTF(release);
            out.writeUTF(scenario.label());
            writeNumber(out, scenario.seed());
            out.writeBoolean(scenario.schedule().jitter());
            out.writeUTF(scenario.profileName());
            writeNumber(
                    out,
                    scenario.faults().random().stream()
                            .mapToLong(fault -> 1L << fault.ordinal())
                            .sum());
            writeNumber(out, scenario.faults().scripted().size());
            for (Injection injection : scenario.faults().scripted()) {
                out.writeByte(injection.fault().ordinal());
                writeNumber(out, injection.opportunity());
            }
            writeRuns(out, scenario.skippedSteps());
            out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
        } catch (IOException e) {
            throw new IllegalArgumentException("the label is too long for a token", e);
        }
        return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
    }

    static Scenario decode(String token) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(verified(token)))) {
            String release = in.readUTF();
            String label = in.readUTF();
            Schedule schedule = new Schedule(readNumber(in), in.readBoolean());
            String profile = in.readUTF();
            long randomKinds = readNumber(in);
            Set<Fault> random = EnumSet.allOf(Fault.class);
            if (randomKinds >>> Fault.values().length != 0) {
                throw unknownFault(release);
            }
            random.removeIf(fault -> (randomKinds & 1L << fault.ordinal()) == 0);
            List<Injection> scripted = new ArrayList<>();
            for (long left = readNumber(in); left > 0; left--) {
                int kind = in.readUnsignedByte();
                if (kind >= Fault.values().length) {
                    throw unknownFault(release);
                }
                scripted.add(new Injection(Fault.values()[kind], readNumber(in)));
            }
            Scenario scenario = new Scenario(label, schedule, profile, new Faults(random, scripted), readRuns(in));
            if (!release.equals(RELEASE)) {
                Warnings.log(
                        "the token comes from Verbatim " + release + " and this is " + RELEASE
                                + ": its seed, profile, faults and steps are run, but the run may take another course, so a pass does not prove that its failure is gone");
            }
            return scenario;
        } catch (IOException | IndexOutOfBoundsException e) {
            throw damaged(e);
        }
    }

    private static IllegalArgumentException unknownFault(String release) {
        return new IllegalArgumentException("the token comes from Verbatim " + release
                + ", and has a kind of fault that " + RELEASE + " lacks; replay it with that version");
    }

    private static byte[] verified(String token) {
        String word = token.replaceAll("[\\s'\"]", "");
        if (!word.startsWith(PREFIX)) {
            throw new IllegalArgumentException("this is not a replay token, which starts with " + PREFIX);
        }
        String encoded = word.substring(PREFIX.length());
        byte[] bytes;
        try {
            bytes = Base64.getUrlDecoder().decode(encoded);
        } catch (IllegalArgumentException e) {
            throw damaged(e);
        }
        int length = bytes.length - Integer.BYTES;
        if (length < 0
                || ByteBuffer.wrap(bytes).getInt(length) != checksum(bytes, length)
                || !Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(bytes)
                        .equals(encoded)) {
            throw damaged(null);
        }
        return Arrays.copyOf(bytes, length);
    }

    private static IllegalArgumentException damaged(@Nullable Exception cause) {
        return new IllegalArgumentException("the token is damaged; copy it again, whole", cause);
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, 0, length);
        return (int) sum.getValue();
    }

    // As the lengths of alternate runs of kept and skipped steps, since shrinking leaves a few long ones.
    private static void writeRuns(DataOutputStream out, Set<Integer> steps) throws IOException {
        BitSet skipped = new BitSet();
        steps.forEach(skipped::set);
        for (int position = 0, start; (start = skipped.nextSetBit(position)) >= 0; ) {
            writeNumber(out, start - position);
            position = skipped.nextClearBit(start);
            writeNumber(out, position - start);
        }
    }

    private static Set<Integer> readRuns(DataInputStream in) throws IOException {
        Set<Integer> steps = new TreeSet<>();
        for (long position = 0; in.available() > 0; ) {
            long start = position + readNumber(in);
            position = start + readNumber(in);
            Objects.checkFromToIndex(start, position, Workload.MAX_STEPS);
            IntStream.range((int) start, (int) position).forEach(steps::add);
        }
        return steps;
    }

    private static void writeNumber(DataOutputStream out, long number) throws IOException {
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            out.writeByte((int) rest | 0x80);
        }
        out.writeByte((int) rest);
    }

    private static long readNumber(DataInputStream in) throws IOException {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            int next = in.readUnsignedByte();
            number |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return number;
            }
        }
    }
}
