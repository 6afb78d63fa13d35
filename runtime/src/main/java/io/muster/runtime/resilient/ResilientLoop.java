package io.muster.runtime.resilient;

import io.muster.Agreement;
import io.muster.Communicator;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.RankFailedException;
import io.muster.Resilient;
import io.muster.RevokedException;
import io.muster.TaskFailedException;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.checkpoint.Position;
import io.muster.runtime.checkpoint.Snapshot;
import io.muster.runtime.codec.Handles;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.OuterCollective;
import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.run.Crash;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.StopAtCheckpoint;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of a {@link Resilient} loop, which runs on the program's thread.
 *
 * <p>The loop is a series of <em>attempts</em>. In an attempt, the ranks take an {@link
 * Attendance}, restore the last complete checkpoint, and run steps until they finish or something
 * throws. They then agree on whether the attempt has succeeded. After a death they repair the world
 * and make another attempt. After any other failure, or too many repairs without a new checkpoint,
 * all ranks give up.
 *
 * <p>Every attempt begins in the same way, so a first start, a rollback, a replacement's start and
 * a restart from disk are the same code.
 */
final class ResilientLoop<S> {
  private static final int MAX_REPAIRS_WITHOUT_PROGRESS = 3;

  // The bits that a rank may vote for after a step. A bit applies if any rank votes for it.
  private static final long GO_ON = 1;
  private static final long SAVE = 2;
  private static final long STOP = 4;

  private final RankFacade rank;
  private final RankRun rankRun;
  private final LoopSpec<S> spec;
  private final Resilient.Step<S> step;
  private final Attendance.Terms terms;
  private final CheckpointHost host;
  private final FinishedLoops finished;
  private final StateCodec<S> codec;
  private final Background background;
  private final @Nullable FolderClaim folder;
  private final @Nullable DiskCheckpoints<S> disk;
  private final Checkpoints<S> checkpoints;
  private final Entrance entrance;

  private sealed interface Ending<S> {}

  private record Finished<S>(S state) implements Ending<S> {}

  /**
   * This rank is a replacement. The others had finished this loop, and have handed it the result.
   */
  private record HandedOver<S>(S state) implements Ending<S> {}

  private record Stopped<S>(long step) implements Ending<S> {}

  ResilientLoop(RankFacade rank, LoopSpec<S> spec, long maxSteps, Resilient.Step<S> step) {
    this.rank = rank;
    this.spec = spec;
    this.step = step;
    rankRun = rank.rankRun();
    host = rankRun.engine().host().checkpoints();
    finished = rank.attachment(FinishedLoops.class, FinishedLoops::new);
    if (finished.hasNamed(spec.name)) {
      throw new IllegalArgumentException(
          "an earlier loop is named '%s' too; each loop of a program needs a name of its own"
              .formatted(spec.name));
    }
    background = new Background(host);
    // A set-up is never saved to disk, since a restart may have other input or more or fewer ranks.
    folder = spec.isSetUp ? null : finished.folders.of(spec, rank.isOfTask());
    terms =
        new Attendance.Terms(
            spec.name,
            maxSteps,
            spec.everySteps,
            spec.done != null,
            spec.checkpointHook != null,
            folder == null ? "" : folder.path.toAbsolutePath().toString());
    entrance = new Entrance(rank, finished, spec, step, terms);
    ObjectCodec objects = rankRun.engine().userCode().codec();
    // A state on disk may hold no event or barrier, which would mean nothing to a later job.
    codec = new StateCodec<>(objects, folder == null ? rank.handles() : Handles.NONE);
    if (folder == null) {
      disk = null;
    } else {
      disk = new DiskCheckpoints<>(folder, host, codec, background, spec.redistribution);
      host.catchSignals();
    }
    checkpoints = new Checkpoints<>(codec, background, disk, rank::revokeAll);
  }

  S run() {
    try {
      return repeat();
    } finally {
      boolean unused = rank.takeCommunicated();
    }
  }

  private S repeat() {
    while (true) {
      Communicator world = rank.world();
      Ending<S> ending = null;
      Throwable failure = null;
      try {
        ending = attempt(world);
      } catch (Crash crash) {
        throw crash;
      } catch (Throwable thrown) {
        failure = thrown;
      }
      if (ending instanceof HandedOver<S> handed) {
        // The others are waiting at the start of a later loop, not in an agreement.
        return handed.state();
      }
      Agreement all = world.agree(failure == null);
      if (all.value() && ending instanceof Stopped<S> stopped) {
        throw stop(world, stopped.step());
      } else if (all.value() && all.failedRanks().isEmpty() && ending instanceof Finished<S> end) {
        keepResult(world);
        return end.state();
      }
      rank.revokeAll();
      if (disk != null) {
        disk.onFailedAttempt();
      }
      boolean recoverable = failure == null || followsFromADeath(failure);
      boolean hopeful = checkpoints.repairsWithoutProgress() < MAX_REPAIRS_WITHOUT_PROGRESS;
      if (!world.agree(recoverable && hopeful).value()) {
        if (!finished.arrival().isBehind()) {
          // Record the failed loop, or a replacement could mistake the next loop for this one.
          finished.add(
              new FinishedLoops.Summary(
                  entrance.call(), FinishedLoops.Kind.FAILED_LOOP, 0, terms.folder(), null),
              new Copies());
        }
        throw giveUp(recoverable ? null : failure, hopeful);
      }
      world.repair();
      world.close();
      checkpoints.countRepair();
    }
  }

  private void keepResult(Communicator world) {
    Copies copies = checkpoints.resultBytes() <= finished.roomBytes() ? checkpoints.result() : null;
    if (copies == null && spec.isSetUp && world.rank() == 0 && world.size() > 1) {
      host.sayOnce(
          "the job cannot replace a rank that dies, since the result of Resilient.setUp %s cannot travel or is over %s"
              .formatted(entrance.call(), Setting.LOOP_RESULT_BYTES.key()));
    }
    finished.add(
        new FinishedLoops.Summary(
            entrance.call(),
            spec.isSetUp ? FinishedLoops.Kind.SET_UP : FinishedLoops.Kind.LOOP,
            copies == null ? 0 : checkpoints.resultBytes(),
            terms.folder(),
            disk == null ? null : disk.result()),
        Objects.requireNonNullElseGet(copies, Copies::new));
  }

  private Ending<S> attempt(Communicator world) throws Exception {
    Communicator own = null;
    rank.revokeAllWithWorld(true);
    try {
      while (true) {
        // A communicator of its own keeps checkpoints apart from the program's messages.
        own = OuterCollective.during(CollectiveKind.RESILIENT, world::duplicate);
        Attendance attendance = Attendance.take(own, entrance.report(checkpoints.holdings()));
        List<Integer> called = attendance.calledLoops(own, finished);
        if (attendance.isInOneLoop()) {
          entrance.enter(world, attendance);
          if (folder != null && disk != null) {
            disk.identify(entrance.rules(world, folder), finished.ordinal(), entrance::mayRepeat);
          }
          return advance(world, own, attendance);
        }
        Snapshot result =
            finished.handOver(own, attendance.earliestLoop(), called, attendance.keepers());
        if (result != null) {
          return new HandedOver<>(codec.decode(result));
        }
        own.close();
      }
    } catch (Exception | Error e) {
      rankRun.checkAlive();
      rank.revokeAll();
      Throwable cause = background.drain();
      if (cause != null && followsFromADeath(e) && !followsFromADeath(cause)) {
        throw giveUp(cause, true);
      }
      throw e;
    } finally {
      rank.revokeAllWithWorld(false);
      if (own != null) {
        own.close();
      }
    }
  }

  private Ending<S> advance(Communicator world, Communicator own, Attendance attendance)
      throws Exception {
    Restored<S> start = checkpoints.restore(world, own, attendance);
    S state = start == null ? spec.init.apply(world) : start.state();
    Position position = start == null ? new Position(0, false) : start.position();
    // A step may return a new state, and the first must not stay in memory beside it.
    start = null;
    long next = position.step();
    if (!position.finished()) {
      if (next < terms.maxSteps()) {
        checkpoints.save(own, position, state, Long.MAX_VALUE);
      }
      spec.startHook.apply(world, state);
      if (next < terms.maxSteps()) {
        announce(world, own, position, state);
      }
      long savedNanos = now();
      try (LoopProgress progress = showProgress(next)) {
        while (next < terms.maxSteps()) {
          state = step.apply(world, next++, state);
          progress.onStep(next);
          long votes = vote(own, next, state, savedNanos);
          if ((votes & GO_ON) == 0 || next == terms.maxSteps()) {
            break;
          } else if ((votes & STOP) != 0) {
            return saveAndStop(world, own, next, state);
          } else if ((votes & SAVE) != 0) {
            save(world, own, new Position(next, false), state, Long.MAX_VALUE);
            savedNanos = now();
            progress.onSaved(savedNanos);
          }
        }
      }
      spec.finishHook.apply(world, state);
    } else if (spec.checkpointHook != null && !checkpoints.isAnnounced(position)) {
      spec.startHook.apply(world, state);
    }
    // A rollback must never undo a checkpoint that a hook has seen. So with a hook, the result is
    // kept whatever its size.
    long roomBytes = spec.checkpointHook == null ? finished.roomBytes() : Long.MAX_VALUE;
    save(world, own, new Position(next, true), state, roomBytes);
    background.await();
    if (disk != null) {
      disk.onFinished(own);
    }
    return new Finished<>(state);
  }

  private LoopProgress showProgress(long from) {
    LongSupplier onDisk = disk == null ? () -> LoopProgress.NONE : disk::lastStep;
    return LoopProgress.open(
        rank.id(), finished.ordinal(), spec.name, terms.maxSteps(), onDisk, from, now());
  }

  private void save(
      Communicator world, Communicator own, Position position, S state, long roomBytes)
      throws Exception {
    checkpoints.save(own, position, state, roomBytes);
    announce(world, own, position, state);
  }

  private void announce(Communicator world, Communicator own, Position position, S state)
      throws Exception {
    Resilient.Hook<S> hook = spec.checkpointHook;
    if (hook != null && !checkpoints.isAnnounced(position)) {
      checkpoints.announce(own, position, state, each -> hook.apply(world, each));
    }
  }

  /**
   * Returns the votes of all ranks after a step. This is a collective, unless the step's number
   * alone decides what comes next.
   */
  private long vote(Communicator own, long next, S state, long savedNanos) {
    Predicate<S> done = spec.done;
    boolean byTime = spec.everySteps == 0;
    boolean due =
        byTime
            ? Duration.ofNanos(now() - savedNanos).compareTo(spec.everyTime) >= 0
            : next % spec.everySteps == 0;
    long votes =
        (done != null && done.test(state) ? 0 : GO_ON)
            | (due ? SAVE : 0)
            | (disk != null && host.isStopRequested() ? STOP : 0);
    return done != null || byTime || disk != null ? own.allReduce(votes, Op.OR) : votes;
  }

  private long now() {
    return rankRun.engine().host().nanoTime();
  }

  private Ending<S> saveAndStop(Communicator world, Communicator own, long next, S state)
      throws Exception {
    // Every rank notes the request, since the rank that got the signal may still die.
    host.requestStop();
    save(world, own, new Position(next, false), state, Long.MAX_VALUE);
    background.await();
    DiskCheckpoints<S> target = Objects.requireNonNull(disk);
    if (!target.has(new Position(next, false))) {
      throw Unanimous.failure(
          own, new MusterException("the job was told to stop, but " + target.failure()));
    }
    return new Stopped<>(next);
  }

  private StopAtCheckpoint stop(Communicator world, long next) {
    world.acknowledgeFailures();
    if (world.rank() == 0) {
      host.say(
          "stopped at step %s of loop %s, which is saved in %s; run the same command to go on"
              .formatted(next, finished.ordinal(), terms.folder()));
    }
    host.exitAfter(rankRun.run().conclusion());
    return new StopAtCheckpoint();
  }

  /**
   * Tells whether a failure comes from a death or a revocation. It unwraps the exceptions that
   * futures and tasks add, but not the user's own.
   */
  private static boolean followsFromADeath(Throwable failure) {
    Throwable cause = failure;
    while (cause instanceof CompletionException
        || cause instanceof ExecutionException
        || cause instanceof TaskFailedException) {
      cause = cause.getCause();
    }
    return cause instanceof RankFailedException || cause instanceof RevokedException;
  }

  private RuntimeException giveUp(@Nullable Throwable own, boolean hopeful) {
    if (own instanceof Error error) {
      throw error;
    }
    if (own != null) {
      return own instanceof RuntimeException unchecked
          ? unchecked
          : new TaskFailedException(
              (spec.isSetUp ? "" : "a step of ") + spec.title() + " threw " + own, own);
    }
    return hopeful
        ? new RevokedException(spec.title() + " failed on another rank")
        : new MusterException(
            spec.title()
                + " gives up: "
                + MAX_REPAIRS_WITHOUT_PROGRESS
                + " repairs brought no new checkpoint");
  }
}
