package dev.verbatim.testsupport;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Takes what Verbatim logs while it is open, and keeps it off the console. */
public final class Log extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("dev.verbatim");
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();

    public Log() {
        logger.addHandler(this);
        logger.setUseParentHandlers(false);
    }

    /** Returns each message so far, followed by its exception if it has one. */
    public List<String> lines() {
        return List.copyOf(lines);
    }

    /** Waits for the next message, and removes it. */
    public String next() throws InterruptedException {
        return Objects.requireNonNull(lines.poll(1, TimeUnit.MINUTES), "nothing was logged");
    }

    @Override
    public void publish(LogRecord entry) {
        lines.add(entry.getMessage() + (entry.getThrown() == null ? "" : ": " + entry.getThrown()));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setUseParentHandlers(true);
    }
}
