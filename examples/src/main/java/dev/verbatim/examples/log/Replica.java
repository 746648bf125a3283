package dev.verbatim.examples.log;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.verbatim.examples.log.Rpc.Kind;
import dev.verbatim.examples.log.Storage.Ballot;
import dev.verbatim.examples.log.Storage.Entry;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;

/** One node of a log that keeps every write which it has acknowledged, as long as a majority keeps its storage. */
public class Replica implements AutoCloseable {
    private static final long HEARTBEAT_MILLIS = 100;
    private static final long SILENCE_MILLIS = 300;
    private static final int BATCH = 64;

    private enum Role {
        FOLLOWER,
        CANDIDATE,
        LEADER
    }

    private final int id;
    private final int replicas;
    private final Storage storage;
    private final Transport transport;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Set<Integer> votes = new HashSet<>();
    private final Map<Integer, CompletableFuture<Integer>> writes = new HashMap<>();
    private final int[] next;
    private final int[] matched;
    private Role role = Role.FOLLOWER;
    private int committed;
    private long electionDue;

    /** Takes the addresses of all replicas, as {@code host:port}; this one's is at {@code id}. */
    @SuppressWarnings("this-escape") // Nothing calls back before start.
    public Replica(int id, List<String> addresses, Storage storage) {
        this.id = id;
        this.replicas = addresses.size();
        this.storage = storage;
        this.next = new int[replicas];
        this.matched = new int[replicas];
        this.transport = new Transport(id, List.copyOf(addresses), this::receive);
    }

    /** Joins the others. */
    public synchronized void start() {
        postponeElection();
        transport.start();
        var _ = timer.scheduleAtFixedRate(
                this::tick, ThreadLocalRandom.current().nextLong(HEARTBEAT_MILLIS), HEARTBEAT_MILLIS, MILLISECONDS);
    }

    /** Gives a value's place in {@link #committed()} once a majority has it. If that fails, the value may yet be kept. */
    public synchronized CompletableFuture<Integer> append(long value) {
        if (role != Role.LEADER) {
            return CompletableFuture.failedFuture(new IllegalStateException("replica " + id + " is not the leader"));
        }
        storage.log.add(new Entry(term(), value));
        CompletableFuture<Integer> done = new CompletableFuture<>();
        writes.put(storage.lastIndex(), done);
        broadcast();
        return done;
    }

    /** Returns the values that this replica knows to be safe. The first is 0. */
    public synchronized List<Long> committed() {
        return storage.log.subList(0, committed + 1).stream().map(Entry::value).toList();
    }

    private long term() {
        return storage.ballot.term();
    }

    private void postponeElection() {
        electionDue = System.nanoTime()
                + MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(SILENCE_MILLIS, 2 * SILENCE_MILLIS));
    }

    private synchronized void tick() {
        if (role != Role.LEADER && System.nanoTime() - electionDue >= 0) {
            role = Role.CANDIDATE;
            storage.ballot = new Ballot(term() + 1, id);
            votes.clear();
            votes.add(id);
            postponeElection();
        }
        broadcast();
    }

    private void broadcast() {
        for (int peer = 0; peer < replicas; peer++) {
            if (peer != id && role == Role.LEADER) {
                List<Entry> entries = storage.log.subList(next[peer], Math.min(storage.log.size(), next[peer] + BATCH));
                send(peer, Kind.APPEND, next[peer] - 1, entries);
            } else if (peer != id && role == Role.CANDIDATE) {
                send(peer, Kind.ASK_FOR_VOTE, storage.lastIndex(), List.of());
            }
        }
    }

    private void send(int peer, Kind kind, int index, List<Entry> entries) {
        transport.send(peer, new Rpc(kind, id, term(), index, storage.termAt(index), committed, entries));
    }

    private synchronized void receive(Rpc rpc) {
        if (rpc.term() > term()) {
            storage.ballot = new Ballot(rpc.term(), -1);
            follow();
        }
        if (rpc.term() < term()) {
            return;
        }
        switch (rpc.kind()) {
            case ASK_FOR_VOTE -> vote(rpc);
            case VOTE -> countVote(rpc.from());
            case APPEND -> store(rpc);
            case APPENDED -> commit(rpc.from(), rpc.index());
            case REFUSED -> next[rpc.from()] = Math.min(next[rpc.from()], rpc.index() + 1);
        }
    }

    private void follow() {
        role = Role.FOLLOWER;
        writes.values()
                .forEach(write -> write.completeExceptionally(
                        new IllegalStateException("replica " + id + " has stopped leading")));
        writes.clear();
    }

    private void vote(Rpc request) {
        int votedFor = storage.ballot.votedFor();
        if ((votedFor < 0 || votedFor == request.from()) && hasAllOfMine(request.indexTerm(), request.index())) {
            storage.ballot = new Ballot(term(), request.from());
            postponeElection();
            send(request.from(), Kind.VOTE, 0, List.of());
        }
    }

    /** Returns whether a candidate whose log ends so may lead. This is what carries a write over a failover. */
    boolean hasAllOfMine(long lastTerm, int lastIndex) {
        long ownTerm = storage.termAt(storage.lastIndex());
        return lastTerm != ownTerm ? lastTerm > ownTerm : lastIndex >= storage.lastIndex();
    }

    private void countVote(int voter) {
        if (role == Role.CANDIDATE && votes.add(voter) && votes.size() > replicas / 2) {
            role = Role.LEADER;
            Arrays.fill(next, storage.log.size());
            Arrays.fill(matched, 0);
            broadcast();
        }
    }

    private void store(Rpc request) {
        follow();
        postponeElection();
        int index = request.index();
        if (index > storage.lastIndex() || storage.termAt(index) != request.indexTerm()) {
            send(request.from(), Kind.REFUSED, Math.min(committed, index - 1), List.of());
            return;
        }
        for (Entry entry : request.entries()) {
            index++;
            if (index > storage.lastIndex() || storage.termAt(index) != entry.term()) {
                storage.log.subList(index, storage.log.size()).clear();
                storage.log.add(entry);
            }
        }
        committed = Math.min(storage.lastIndex(), Math.max(committed, Math.min(request.committed(), index)));
        send(request.from(), Kind.APPENDED, index, List.of());
    }

    private void commit(int peer, int index) {
        matched[id] = storage.lastIndex();
        matched[peer] = Math.max(matched[peer], index);
        next[peer] = matched[peer] + 1;
        int onMajority = Arrays.stream(matched).sorted().toArray()[(replicas - 1) / 2];
        // An entry of an earlier term can still be overwritten, even though a majority has it.
        while (role == Role.LEADER && committed < onMajority && storage.termAt(onMajority) == term()) {
            CompletableFuture<Integer> write = writes.remove(++committed);
            if (write != null) {
                write.complete(committed);
            }
        }
    }

    @Override
    public void close() {
        timer.close();
        transport.close();
        synchronized (this) {
            follow();
        }
    }
}
