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
import io.muster.runtime.checkpoint.LoopIdentity;
import io.muster.runtime.checkpoint.Position;
import io.muster.runtime.checkpoint.ResumeRules;
import io.muster.runtime.checkpoint.Snapshot;
import io.muster.runtime.codec.Handles;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.run.Crash;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.StopAtCheckpoint;
import io.muster.runtime.settings.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of a {@link Resilient} loop. Every attempt begins by finding the last complete
 * checkpoint, so a first start, a rollback, a replacement's start and a restart are the same code.
 */
final class ResilientLoop<S> {
  private static final int MAX_REPAIRS_WITHOUT_PROGRESS = 3;

  // What a rank may vote for after a step. One vote is enough for each.
  private static final long GO_ON = 1;
  private static final long SAVE = 2;
  private static final long STOP = 4;

  private final RankFacade rank;
  private final RankRun rankRun;
  private final LoopSpec<S> spec;
  private final Resilient.Step<S> step;
  private final Attendance.Terms terms;
  private final String call;
  private final CheckpointHost host;
  private final FinishedLoops finished;
  private final StateCodec<S> codec;
  private final Background background;
  private final @Nullable DiskCheckpoints<S> disk;
  private final Checkpoints<S> checkpoints;
  private boolean skipped;

  private sealed interface Ending<S> {}

  private record Finished<S>(S state, List<String> calls) implements Ending<S> {}

  /** The others finished this loop before this rank replaced one of them. */
  private record HandedOver<S>(S state) implements Ending<S> {}

  private record Stopped<S>(long step) implements Ending<S> {}

  ResilientLoop(RankFacade rank, LoopSpec<S> spec, long maxSteps, Resilient.Step<S> step) {
    this.rank = rank;
    this.spec = spec;
    this.step = step;
    rankRun = rank.rankRun();
    host = rankRun.engine().host().checkpoints();
    finished = rank.attachment(FinishedLoops.class, FinishedLoops::new);
    background = new Background(host);
    // Submitted tasks come in no fixed order, so nothing would tell their loops apart on a disk.
    Path folder =
        spec.folder() != null || rank.isOfTask() ? spec.folder() : finished.folders.fromSetting();
    terms =
        new Attendance.Terms(
            maxSteps,
            spec.everySteps(),
            spec.done() != null,
            folder == null ? "" : folder.toAbsolutePath().toString());
    StackWalker.StackFrame caller = caller();
    call =
        "%s at bytecode %d for %d steps"
            .formatted(
                caller.getClassName() + "." + caller.getMethodName() + ":" + caller.getLineNumber(),
                caller.getByteCodeIndex(),
                maxSteps);
    ObjectCodec objects = rankRun.engine().userCode().codec();
    // An event or a barrier means nothing to the job that reads the disk.
    codec = new StateCodec<>(objects, folder == null ? rank.handles() : Handles.NONE);
    if (folder == null) {
      disk = null;
    } else {
      List<String> command = host.command();
      ResumeRules rules =
          new ResumeRules(
              new LoopIdentity(
                  command.get(0),
                  List.copyOf(command.subList(1, command.size())),
                  caller.getClassName(),
                  maxSteps),
              rankRun.settings().text(Setting.CHECKPOINT_ARGUMENTS).equals("any"),
              spec.redistribution() != null);
      disk =
          new DiskCheckpoints<>(
              folder, finished.folders, host, rules, codec, background, spec.redistribution());
      host.catchSignals();
    }
    checkpoints = new Checkpoints<>(codec, background, disk, rank::revokeAll);
  }

  private static StackWalker.StackFrame caller() {
    List<String> own =
        List.of(ResilientLoop.class.getName(), LoopSpec.class.getName(), Resilient.class.getName());
    return StackWalker.getInstance()
        .walk(frames -> frames.filter(frame -> !own.contains(frame.getClassName())).findFirst())
        .orElseThrow();
  }

  S run() {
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
        finished.add(
            new FinishedLoops.Summary(
                end.calls(),
                checkpoints.resultBytes(),
                terms.folder(),
                disk == null ? null : disk.result()),
            Objects.requireNonNullElseGet(checkpoints.result(), Copies::new));
        return end.state();
      }
      rank.revokeAll();
      boolean recoverable = failure == null || followsFromADeath(failure);
      boolean hopeful = checkpoints.repairsWithoutProgress() < MAX_REPAIRS_WITHOUT_PROGRESS;
      if (!world.agree(recoverable && hopeful).value()) {
        if (disk != null) {
          // Or the next loop would take this one's checkpoints for its own.
          finished.add(new FinishedLoops.Summary(List.of(), 0, terms.folder(), null), new Copies());
        }
        throw giveUp(recoverable ? null : failure, hopeful);
      }
      world.repair();
      world.close();
      checkpoints.countRepair();
    }
  }

  private Ending<S> attempt(Communicator world) throws Exception {
    Communicator own = null;
    rank.revokeAllWithWorld(true);
    try {
      while (true) {
        // A communicator of its own keeps checkpoints apart from the program's messages.
        own = world.duplicate();
        Attendance attendance = Attendance.take(own, entry());
        if (attendance.isInOneLoop()) {
          return advance(world, own, attendance);
        }
        int earliest = attendance.earliestLoop();
        boolean behind = finished.count() == earliest;
        Snapshot result =
            finished.handOver(own, earliest, attendance.earliestCalls(), attendance.keepers());
        if (result != null) {
          return new HandedOver<>(codec.decode(result));
        }
        skipped |= behind;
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

  private Attendance.Entry entry() {
    int jvm = rankRun.incarnation().jvm();
    return new Attendance.Entry(
        new Keepers.Site(rankRun.hostOf(jvm), jvm),
        rankRun.isSpawned(),
        finished.count(),
        call,
        skipped,
        terms,
        checkpoints.holdings());
  }

  private Ending<S> advance(Communicator world, Communicator own, Attendance attendance)
      throws Exception {
    if (disk != null) {
      disk.setLoop(finished.count());
    }
    Restored<S> start =
        checkpoints.restore(world, own, attendance.holdings(), attendance.keepers());
    S state = start == null ? spec.init().apply(world) : start.state();
    Position position = start == null ? new Position(0, false) : start.position();
    // A step may return a new state, and the first must not stay in memory beside it.
    start = null;
    long next = position.step();
    if (!position.finished()) {
      if (next < terms.maxSteps()) {
        checkpoints.save(own, next, state);
      }
      spec.startHook().apply(world, state);
      long savedNanos = now();
      while (next < terms.maxSteps()) {
        state = step.apply(world, next++, state);
        long votes = vote(own, next, state, savedNanos);
        if ((votes & GO_ON) == 0 || next == terms.maxSteps()) {
          break;
        } else if ((votes & STOP) != 0) {
          return saveAndStop(own, next, state);
        } else if ((votes & SAVE) != 0) {
          checkpoints.save(own, next, state);
          savedNanos = now();
        }
      }
      spec.finishHook().apply(world, state);
    }
    checkpoints.saveResult(own, next, state, finished.roomBytes());
    return new Finished<>(state, attendance.distinctCalls());
  }

  /** Collective, unless the step's number alone decides what comes next. */
  private long vote(Communicator own, long next, S state, long savedNanos) {
    Predicate<S> done = spec.done();
    boolean byTime = spec.everySteps() == 0;
    boolean due =
        byTime
            ? Duration.ofNanos(now() - savedNanos).compareTo(spec.everyTime()) >= 0
            : next % spec.everySteps() == 0;
    long votes =
        (done != null && done.test(state) ? 0 : GO_ON)
            | (due ? SAVE : 0)
            | (disk != null && host.isStopRequested() ? STOP : 0);
    return done != null || byTime || disk != null ? own.allReduce(votes, Op.OR) : votes;
  }

  private long now() {
    return rankRun.engine().host().nanoTime();
  }

  private Ending<S> saveAndStop(Communicator own, long next, S state) {
    // The rank that was asked may yet die.
    host.requestStop();
    checkpoints.save(own, next, state);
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
          "stopped at step %d of loop %d, which is saved in %s; run the same command to go on"
              .formatted(next, finished.count(), terms.folder()));
    }
    host.exitAfter(rankRun.run().conclusion());
    return new StopAtCheckpoint();
  }

  /** Looks through the wrappers that futures and tasks add, but not through the user's own. */
  private static boolean followsFromADeath(Throwable failure) {
    Throwable cause = failure;
    while (cause instanceof CompletionException
        || cause instanceof ExecutionException
        || cause instanceof TaskFailedException) {
      cause = cause.getCause();
    }
    return cause instanceof RankFailedException || cause instanceof RevokedException;
  }

  private static RuntimeException giveUp(@Nullable Throwable own, boolean hopeful) {
    if (own instanceof Error error) {
      throw error;
    }
    if (own != null) {
      return own instanceof RuntimeException unchecked
          ? unchecked
          : new TaskFailedException("a step of Resilient.run threw " + own, own);
    }
    return hopeful
        ? new RevokedException("Resilient.run failed on another rank")
        : new MusterException(
            "Resilient.run gives up: "
                + MAX_REPAIRS_WITHOUT_PROGRESS
                + " repairs brought no new checkpoint");
  }
}
