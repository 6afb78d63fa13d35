package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.Resilient;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.checkpoint.LoopIdentity;
import io.muster.runtime.checkpoint.ResumeRules;
import io.muster.runtime.codec.ProgramFingerprint;
import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.settings.Setting;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Describes the loop that one rank has called. The other ranks use the description to find out
 * which loop a replacement is in, and a restarted job uses it to find the loop in a folder. The
 * constructor reads the stack and the captured values, so the program's thread must run it at the
 * call.
 */
final class Entrance {
  private final RankFacade rank;
  private final RankRun rankRun;
  private final CheckpointHost host;
  private final FinishedLoops finished;
  private final LoopSpec<?> spec;
  private final Attendance.Terms terms;
  private final List<StackWalker.StackFrame> frames = LoopCall.frames();
  private final LoopCall ownCall;
  private final long contents;
  private final boolean hasCommunicated;

  /** The ranks' calls merged, once all have been in this loop together. */
  private @Nullable LoopCall call;

  private @Nullable Boolean inCycle;

  Entrance(
      RankFacade rank,
      FinishedLoops finished,
      LoopSpec<?> spec,
      Resilient.Step<?> step,
      Attendance.Terms terms) {
    this.rank = rank;
    this.finished = finished;
    this.spec = spec;
    this.terms = terms;
    rankRun = rank.rankRun();
    host = rankRun.engine().host().checkpoints();
    hasCommunicated = rank.takeCommunicated();
    List<Object> functions = spec.name.isEmpty() ? List.of(spec.init, step) : List.of();
    ownCall =
        LoopCall.of(
            spec.name,
            frames,
            terms.maxSteps(),
            new CaptureScan(functions, host::isClockReading, false).captures());
    contents =
        terms.folder().isEmpty()
            ? 0
            : new CaptureScan(functions, host::isClockReading, true).contents();
  }

  /** Returns the merged call if there is one yet, and otherwise this rank's own. */
  LoopCall call() {
    return Objects.requireNonNullElse(call, ownCall);
  }

  Attendance.Report report(Checkpoints.Holdings holdings) {
    int jvm = rankRun.incarnation().jvm();
    boolean behind = finished.arrival().isBehind();
    Attendance.Entry entry =
        new Attendance.Entry(
            hasCommunicated && !behind
                ? Attendance.Arrival.AFTER_COMMUNICATING
                : finished.arrival(),
            finished.count(),
            call(),
            call != null,
            behind && isInCycle(),
            terms,
            holdings);
    return new Attendance.Report(new Keepers.Site(rankRun.hostOf(jvm), jvm), entry);
  }

  /** All ranks are in this loop. */
  void enter(Communicator world, Attendance attendance) {
    finished.onCaughtUp();
    LoopCall merged = attendance.call();
    call = merged;
    if (world.rank() == 0 && world.size() > 1 && !rank.isOfTask()) {
      warnOfWhatADeathWouldBreak(attendance, merged);
    }
  }

  /**
   * Tells whether another loop may come from this call to the same folder. A task always may, since
   * it can be run again.
   */
  boolean mayRepeat() {
    return rankRun.run().isCall() || rank.isOfTask() || isInCycle();
  }

  private boolean isInCycle() {
    if (inCycle == null) {
      inCycle = Repetition.isPossible(frames);
    }
    return inCycle;
  }

  /** Call it after {@link #enter}. */
  ResumeRules rules(Communicator world, FolderClaim folder) {
    Class<?> caller = frames.get(0).getDeclaringClass();
    List<String> command = host.command();
    LoopIdentity identity =
        new LoopIdentity(
            command.get(0),
            List.copyOf(command.subList(1, command.size())),
            world.rank() == 0 ? ProgramFingerprint.of(caller) : "",
            folder.runNumber(),
            spec.name,
            caller.getName(),
            ownCall.stacks().get(0),
            terms.maxSteps(),
            call().captures(),
            contents,
            0);
    return new ResumeRules(
        identity,
        rankRun.settings().text(Setting.CHECKPOINT_ARGUMENTS).equals("any"),
        !folder.resume().equals("auto"),
        spec.redistribution != null);
  }

  private void warnOfWhatADeathWouldBreak(Attendance attendance, LoopCall merged) {
    if (attendance.anyHasCommunicated()) {
      host.sayOnce(
          ("the program communicates before it calls %s %s. The replacement of a rank that dies"
                  + " would repeat that alone, and fail; move it into Resilient.setUp")
              .formatted(spec.title(), ownCall));
    }
    if (finished.hasTwinOf(merged)) {
      host.sayOnce(
          ("the calls of %s at %s capture the same plain values, so the replacement of a rank that"
                  + " dies could not tell them apart; %s")
              .formatted(
                  spec.title(),
                  ownCall.place(),
                  spec.isSetUp
                      ? "let init capture a number or a string that differs"
                      : "give each its own name with Loop.name"));
    }
  }
}
