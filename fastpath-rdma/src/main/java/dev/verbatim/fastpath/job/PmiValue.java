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
    private final StringBuilder body;

    PmiValue(int rank, String firstPiece) {
        this.rank = rank;
        Matcher head = HEAD.matcher(firstPiece);
        if (!head.matches() || Integer.parseInt(head.group(2)) > MAX_CHARACTERS) {
            throw damaged(null);
        }
        this.kind = Step.Kind.valueOf(head.group(1));
        this.characters = Integer.parseInt(head.group(2));
        this.body = new StringBuilder(head.group(3));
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

    /** Fetches the pieces after the first, by their index, and decodes the whole. */
    byte[] complete(IntFunction<Optional<String>> pieces) {
        for (int index = 1; body.length() < characters; index++) {
            body.append(pieces.apply(index).filter(piece -> !piece.isEmpty()).orElseThrow(() -> damaged(null)));
        }
        if (body.length() != characters) {
            throw damaged(null);
        }
        try {
            return Base64.getUrlDecoder().decode(body.toString());
        } catch (IllegalArgumentException e) {
            throw damaged(e);
        }
    }

    private VerbsException damaged(@Nullable Throwable cause) {
        return new VerbsException(
                VerbsException.Reason.INVALID, "the launcher cut or changed the value of rank " + rank, cause);
    }
}
