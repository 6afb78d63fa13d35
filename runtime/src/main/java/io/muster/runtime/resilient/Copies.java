package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Slice;
import io.muster.runtime.checkpoint.ChunkPool;
import io.muster.runtime.checkpoint.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.agrona.collections.IntArrayList;

/** The whole snapshots that one rank holds of one checkpoint: its own, and those it keeps. */
final class Copies {
  /** A transfer's tag is this plus the owner's rank. Lower ones are the commit's. */
  static final int FIRST_TAG = 2;

  static final int NOBODY = -1;

  /** Bounds what the program's own messages may have to queue behind. */
  private static final int CHUNKS_IN_FLIGHT = 8;

  private final Map<Integer, Snapshot> byOwner = new ConcurrentHashMap<>();

  private record Incoming(int owner, long bytes, List<byte[]> chunks) {}

  /** Returns who holds each rank's snapshot, by preference that rank, or else {@link #NOBODY}. */
  static int[] holders(List<List<Integer>> ownersByHolder) {
    int[] holders = new int[ownersByHolder.size()];
    Arrays.fill(holders, NOBODY);
    for (int holder = 0; holder < holders.length; holder++) {
      for (int owner : ownersByHolder.get(holder)) {
        if (owner < holders.length && (holders[owner] == NOBODY || owner == holder)) {
          holders[owner] = holder;
        }
      }
    }
    return holders;
  }

  static List<Integer> lost(int[] holders) {
    return IntStream.range(0, holders.length)
        .filter(rank -> holders[rank] == NOBODY)
        .boxed()
        .toList();
  }

  List<Integer> owners() {
    return List.copyOf(byOwner.keySet());
  }

  Snapshot of(int owner) {
    return Objects.requireNonNull(byOwner.get(owner));
  }

  void put(int owner, Snapshot snapshot) {
    byOwner.put(owner, snapshot);
  }

  /** Drops what this rank neither owns nor keeps. */
  void retain(int rank, int[] keepers) {
    byOwner
        .keySet()
        .removeIf(owner -> owner != rank && (owner >= keepers.length || keepers[owner] != rank));
  }

  /** No transfer or write may be using them. */
  void recycle(ChunkPool pool) {
    byOwner.values().forEach(snapshot -> snapshot.chunks().forEach(pool::give));
    byOwner.clear();
  }

  /** Collective: copies each rank's snapshot from one member to another, where they differ. */
  void copy(Communicator comm, ChunkPool pool, IntUnaryOperator from, IntUnaryOperator to) {
    transfer(comm, pool, from, to, false);
  }

  /** Collective: does what {@link #copy} does, but frees each chunk as soon as it has been sent. */
  void move(Communicator comm, ChunkPool pool, IntUnaryOperator from, IntUnaryOperator to) {
    transfer(comm, pool, from, to, true);
  }

  private void transfer(
      Communicator comm, ChunkPool pool, IntUnaryOperator from, IntUnaryOperator to, boolean move) {
    Map<Integer, List<byte[]>> outgoing = new HashMap<>();
    List<Event<?>> pending = new ArrayList<>();
    for (int owner : route(comm, from, to)) {
      Snapshot snapshot = of(owner);
      outgoing.put(owner, snapshot.chunks());
      pending.add(
          comm.sendAsync(
              Slice.of(new long[] {snapshot.bytes()}), to.applyAsInt(owner), FIRST_TAG + owner));
      if (move) {
        byOwner.remove(owner);
      }
    }
    List<Incoming> incoming = new ArrayList<>();
    for (int owner : route(comm, to, from)) {
      long[] bytes = new long[1];
      comm.receive(Slice.of(bytes), from.applyAsInt(owner), FIRST_TAG + owner);
      incoming.add(new Incoming(owner, bytes[0], new ArrayList<>()));
    }
    // Every member starts a round's sends and receives before it waits for any, so none deadlocks.
    for (int first = 0; ; first += CHUNKS_IN_FLIGHT) {
      List<byte[]> sent = new ArrayList<>();
      for (int index = first; index < first + CHUNKS_IN_FLIGHT; index++) {
        for (Incoming in : incoming) {
          long left = in.bytes() - (long) index * ChunkPool.CHUNK_BYTES;
          if (left > 0) {
            byte[] chunk = pool.take(left);
            in.chunks().add(chunk);
            pending.add(
                comm.receiveAsync(
                    Slice.of(chunk), from.applyAsInt(in.owner()), FIRST_TAG + in.owner()));
          }
        }
        for (Map.Entry<Integer, List<byte[]>> out : outgoing.entrySet()) {
          if (index < out.getValue().size()) {
            byte[] chunk = out.getValue().get(index);
            sent.add(chunk);
            pending.add(
                comm.sendAsync(
                    Slice.of(chunk), to.applyAsInt(out.getKey()), FIRST_TAG + out.getKey()));
          }
        }
      }
      if (pending.isEmpty()) {
        break;
      }
      Event.all(pending).await();
      pending.clear();
      if (move) {
        sent.forEach(pool::give);
      }
    }
    incoming.forEach(in -> byOwner.put(in.owner(), new Snapshot(in.chunks())));
  }

  /** Returns the owners for which {@code near} gives this rank and {@code far} gives another. */
  private static int[] route(Communicator comm, IntUnaryOperator near, IntUnaryOperator far) {
    IntArrayList owners = new IntArrayList();
    int rank = comm.rank();
    for (int owner = 0, size = comm.size(); owner < size; owner++) {
      if (near.applyAsInt(owner) == rank && far.applyAsInt(owner) != rank) {
        owners.addInt(owner);
      }
    }
    return owners.toIntArray();
  }
}
