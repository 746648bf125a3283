package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.VerbsException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A rank's part in a step, as the launcher stores it. Launchers silently cut a value at a space or at their limit, so it
 * travels as {@code KIND.LENGTH.BASE64} in pieces, and the length shows whether all of it came back.
 */
final class PmiValue {
    /** Leaves room for the head in the first piece. */
    static final int LEAST_PIECE_CHARACTERS = 16;

    private static final Pattern HEAD = Pattern.compile("(BARRIER|EXCHANGE)\\.(\\d{1,5})\\.(.*)");
    private static final int MAX_CHARACTERS = Math.ceilDiv(Job.MAX_VALUE_BYTES * 4, 3);

    private final int rank;
    private final Step.Kind kind;
    private final int characters;
    private final String firstPiece;
    private final int headCharacters;

    PmiValue(int rank, String firstPiece) {
        this.rank = rank;
        Matcher head = HEAD.matcher(firstPiece);
        if (!head.matches() || Integer.parseInt(head.group(2)) > MAX_CHARACTERS) {
            throw damaged(null);
        }
        this.kind = Step.Kind.valueOf(head.group(1));
        this.characters = Integer.parseInt(head.group(2));
        this.firstPiece = firstPiece;
        this.headCharacters = head.start(3);
    }

    static List<String> pieces(Step.Kind kind, byte[] value, int pieceCharacters) {
        String body = Base64.getUrlEncoder().withoutPadding().encodeToString(value);
        String text = kind + "." + body.length() + "." + body;
        List<String> pieces = new ArrayList<>();
        for (int start = 0; start < text.length(); start += pieceCharacters) {
            pieces.add(text.substring(start, Math.min(text.length(), start + pieceCharacters)));
        }
        return pieces;
    }

    Step.Kind kind() {
        return kind;
    }

    int bytes() {
        return characters * 3 / 4;
    }

    /** Fetches the pieces after the first, by their index, and decodes the whole. */
    byte[] complete(IntFunction<Optional<String>> pieces) {
        StringBuilder body = new StringBuilder(firstPiece.substring(headCharacters));
        for (int index = 1; body.length() < characters; index++) {
            body.append(pieces.apply(index).filter(piece -> !piece.isEmpty()).orElseThrow(() -> damaged(null)));
        }
        if (body.length() != characters) {
            throw damaged(null);
        }
        return decode(body.toString());
    }

    /** Fetches and decodes some of the bytes. Offset and length are multiples of 3, where Base64 can be cut. */
    byte[] part(int offset, int length, IntFunction<Optional<String>> pieces) {
        int start = headCharacters + offset / 3 * 4;
        int end = start + length / 3 * 4;
        // Every piece but the last is as long as the first.
        int width = firstPiece.length();
        StringBuilder text = new StringBuilder();
        for (int index = start / width; index * width < end; index++) {
            String piece = index == 0 ? firstPiece : pieces.apply(index).orElse("");
            if (piece.length() != Math.min(width, headCharacters + characters - index * width)) {
                throw damaged(null);
            }
            text.append(piece);
        }
        return decode(text.substring(start % width, start % width + end - start));
    }

    private byte[] decode(String text) {
        try {
            return Base64.getUrlDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw damaged(e);
        }
    }

    private VerbsException damaged(@Nullable Throwable cause) {
        return new VerbsException(
                VerbsException.Reason.INVALID, "the launcher cut or changed the value of rank " + rank, cause);
    }
}
