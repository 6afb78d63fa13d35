package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.RevokedException;
import io.muster.runtime.checkpoint.Position;
import io.muster.runtime.checkpoint.Snapshot;
import io.muster.runtime.status.StatusTable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One rank's checkpoints of one loop. A <em>snapshot</em> is one rank's encoded state, and its
 * <em>keeper</em> is the other rank that holds a second copy. Memory holds one checkpoint at a
 * time: this rank's snapshot, and those that it keeps for others. The loop's thread replaces that
 * checkpoint in one of two ways, both of which survive a death at any moment.
 *
 * <p>If the old checkpoint is on the disk, it is dropped first. The steps then wait only for the
 * snapshot, which goes to the keeper in the background.
 *
 * <p>Otherwise the old one stays until all ranks agree that the keepers have the new one. To need
 * room for three snapshots rather than four, a large one is moved to the keeper and made again
 * afterwards; meanwhile the state itself, which no step is changing, is the second copy.
 */
final class Checkpoints<S> {
  /** A snapshot of up to this size is simply copied to its keeper while the loop waits. */
  private static final long SMALL_BYTES = 1 << 20;

  private static final long CANNOT_TRAVEL = Long.MAX_VALUE;

  private final StateCodec<S> codec;
  private final Background background;
  private final Runnable revokeAll;
  private final @Nullable DiskCheckpoints<S> disk;
  private Copies copies = new Copies();
  private @Nullable Position held;
  private int[] keepers = new int[0];
  private Progress progress = new Progress(new Position(-1, false), 0);
  private long resultBytes;

  private @Nullable Position announced;

  /** The furthest checkpoint so far, and how many repairs have come since. */
  record Progress(Position furthest, int repairs) {}

  /**
   * What a rank brings to a restore.
   *
   * @param announced the last checkpoint whose hook is known to have ended on every rank
   */
  record Holdings(
      @Nullable Position held,
      List<Integer> owners,
      Progress progress,
      @Nullable Position announced,
      DiskCheckpoints.@Nullable Knowledge disk) {}

  interface StateHook<S> {
    void apply(S state) throws Exception;
  }

  Checkpoints(
      StateCodec<S> codec,
      Background background,
      @Nullable DiskCheckpoints<S> disk,
      Runnable revokeAll) {
    this.codec = codec;
    this.background = background;
    this.disk = disk;
    this.revokeAll = revokeAll;
  }

  Holdings holdings() {
    return new Holdings(
        held, copies.owners(), progress, announced, disk == null ? null : disk.knowledge());
  }

  /** Collective: returns this rank's state at the last complete checkpoint, if there is one. */
  @Nullable Restored<S> restore(Communicator world, Communicator comm, Attendance attendance)
      throws Exception {
    keepers = attendance.keepers();
    List<Holdings> all = attendance.holdings();
    for (Holdings each : all) {
      Progress other = each.progress();
      if (other.furthest().isAfter(progress.furthest())
          || (other.furthest().equals(progress.furthest())
              && other.repairs() > progress.repairs())) {
        progress = other;
      }
      Position theirs = each.announced();
      if (theirs != null && (announced == null || theirs.isAfter(announced))) {
        announced = theirs;
      }
    }
    if (disk != null) {
      disk.open(comm, all.stream().map(each -> Objects.requireNonNull(each.disk())).toList());
    }
    for (Position position :
        all.stream().map(Holdings::held).filter(Objects::nonNull).distinct().toList()) {
      int[] holders = holders(attendance, position);
      if (Copies.lost(holders).isEmpty()) {
        if (!position.equals(held)) {
          copies = new Copies();
          held = position;
        }
        copies.copy(comm, codec.pool, owner -> holders[owner], owner -> owner);
        return new Restored<>(position, codec.decode(copies.of(comm.rank())));
      }
    }
    copies = new Copies();
    held = null;
    if (disk != null) {
      Resumption.Resumed<S> resumed = disk.restore(world, comm);
      if (resumed == null) {
        return null;
      } else if (resumed.announced() && progress.furthest().step() < 0) {
        announced = resumed.name().position();
      }
      return new Restored<>(resumed.name().position(), resumed.state());
    } else if (progress.furthest().step() >= 0) {
      List<Integer> lost = Copies.lost(holders(attendance, progress.furthest()));
      throw Unanimous.failure(
          comm,
          new MusterException(
              "Resilient.run cannot go on: both copies of the state of %s at step %s are lost"
                  .formatted(StatusTable.ranks(lost), progress.furthest().step())));
    }
    return null;
  }

  private static int[] holders(Attendance attendance, Position position) {
    return Copies.holders(
        attendance.holdingsByRank().stream()
            .map(each -> position.equals(each.held()) ? each.owners() : List.<Integer>of())
            .toList());
  }

  /**
   * Collective. The state is free on return.
   *
   * @param roomBytes memory keeps the checkpoint only if no rank's is larger
   */
  void save(Communicator comm, Position position, S state, long roomBytes) {
    background.await();
    if (disk != null && held != null && disk.has(held)) {
      copies.recycle(codec.pool);
      held = null;
    }
    Snapshot own = encode(position, state, roomBytes);
    long largest;
    try {
      largest = comm.allReduce(own == null ? CANNOT_TRAVEL : own.bytes(), Op.MAX);
    } catch (RuntimeException e) {
      // Others may have got past this call, and must not take this rank's silence for a yes.
      voteAgainst(comm);
      throw e;
    }
    if (own != null && largest != CANNOT_TRAVEL && largest <= roomBytes) {
      Copies next = new Copies();
      next.put(comm.rank(), own);
      boolean large = largest > SMALL_BYTES;
      if (large && disk != null && held == null) {
        int[] to = keepers;
        background.start(
            comm, () -> next.copy(comm, codec.pool, owner -> owner, owner -> to[owner]));
      } else {
        boolean move = large && held != null && comm.size() > 1;
        giveToKeepers(comm, next, move);
        copies.recycle(codec.pool);
        if (move) {
          own = codec.encode(state);
          next.put(comm.rank(), own);
        }
        codec.pool.trimTo(own.bytes());
      }
      copies = next;
      held = position;
      resultBytes = largest;
      if (position.isAfter(progress.furthest())) {
        progress = new Progress(position, 0);
      }
    }
    if (disk != null && own != null && disk.takes(position) && !disk.has(position)) {
      disk.startCommit(comm, position, own);
    }
  }

  boolean isAnnounced(Position position) {
    return announced != null && !position.isAfter(announced);
  }

  /**
   * Collective: waits until the checkpoint that was just saved counts, and runs a hook. What the
   * hook changes in the state is saved too, or a rollback would bring back what it has dealt with.
   */
  void announce(Communicator comm, Position position, S state, StateHook<S> hook) throws Exception {
    background.await();
    comm.barrier();
    // If the write failed, a restart would resume from an earlier checkpoint, so the hook waits for
    // the next one. The loop's result has no next checkpoint, so its hook runs anyway.
    if (disk != null && disk.takes(position) && !disk.has(position) && !position.finished()) {
      return;
    }
    long before = codec.checksum(state);
    hook.apply(state);
    if (comm.allReduce(codec.checksum(state) == before ? 0 : 1, Op.OR) != 0) {
      if (disk != null) {
        disk.onAmended();
      }
      save(comm, position, state, Long.MAX_VALUE);
      background.await();
      comm.barrier();
    }
    announced = position;
  }

  /**
   * Returns null for a loop's result that cannot be encoded and is not bound for the disk. That is
   * no error, since only a replacement in a later loop would need it.
   */
  private @Nullable Snapshot encode(Position position, S state, long roomBytes) {
    boolean forDisk = disk != null && disk.takes(position);
    try {
      return codec.encode(state, forDisk ? Long.MAX_VALUE : roomBytes);
    } catch (IllegalArgumentException | IllegalStateException e) {
      if (position.finished() && !forDisk) {
        return null;
      }
      throw e;
    }
  }

  /** Returns on every survivor or on none, so that all drop the old checkpoint or all keep it. */
  private void giveToKeepers(Communicator comm, Copies next, boolean move) {
    try {
      if (move) {
        next.move(comm, codec.pool, owner -> owner, owner -> keepers[owner]);
      } else {
        next.copy(comm, codec.pool, owner -> owner, owner -> keepers[owner]);
      }
    } catch (RuntimeException e) {
      voteAgainst(comm);
      throw e;
    }
    if (!comm.agree(true).value()) {
      throw new RevokedException("a checkpoint failed on another rank");
    }
  }

  /**
   * Revokes before it votes, since the agreement needs every rank and some may be waiting in a
   * step.
   */
  private void voteAgainst(Communicator comm) {
    revokeAll.run();
    comm.agree(false);
  }

  /** Returns the copies of the loop's result, if memory holds them. */
  @Nullable Copies result() {
    return held != null && held.finished() ? copies : null;
  }

  /** Returns the size of the largest rank's {@link #result}. */
  long resultBytes() {
    return result() == null ? 0 : resultBytes;
  }

  int repairsWithoutProgress() {
    return progress.repairs();
  }

  void countRepair() {
    progress = new Progress(progress.furthest(), progress.repairs() + 1);
  }
}
