package io.muster.bootstrap.launcher;

import io.muster.bootstrap.process.ExitStatus;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The job's exit status, and what the user is told. Each death is printed at once, and so is the
 * first cause of failure. A consequence, such as a survivor's {@code RankFailedException}, is
 * printed only if the job fails and nothing else has explained why. No threads or clocks.
 */
final class JobOutcome {
  private static final int MAX_WARNINGS = 1000;

  private final Consumer<String> say;
  private final Set<String> warnings = new HashSet<>();
  private final Set<Integer> unhandled = new HashSet<>();
  private final Set<Integer> handled = new HashSet<>();
  private boolean deathsMustBeHandled;
  private boolean anyFinished;
  private boolean explained;
  private @Nullable String consequence;
  private int status = ExitStatus.OK;

  JobOutcome(Consumer<String> say) {
    this.say = say;
  }

  /** The job has failed for this reason, which is printed unless an earlier one was. */
  void fail(int exitStatus, String reason) {
    if (!explained && !reason.isEmpty()) {
      say.accept(reason);
    }
    explained = true;
    if (status == ExitStatus.OK) {
      status = exitStatus;
    }
  }

  /** The job has failed, as a result of something that is reported by itself. */
  void failAsConsequence(String reason) {
    if (consequence == null) {
      consequence = reason;
    }
    if (status == ExitStatus.OK) {
      status = ExitStatus.FAILED;
    }
  }

  /**
   * A JVM, or a rank in it, has died.
   *
   * @param service true in a job from {@code start}, where no run's verdict says whether the death
   *     was handled
   */
  void died(int jvm, String notice, boolean service) {
    say.accept(notice);
    deathsMustBeHandled |= service;
    if (!handled.contains(jvm)) {
      unhandled.add(jvm);
    }
  }

  void handled(int jvm) {
    handled.add(jvm);
    unhandled.remove(jvm);
  }

  /** A JVM has seen its part of the job through. */
  void finished() {
    anyFinished = true;
  }

  void warn(String message) {
    if (warnings.size() < MAX_WARNINGS && warnings.add(message)) {
      say.accept(message);
    }
  }

  /** Prints a closing line, if one is needed, and returns the exit status. */
  int announce() {
    if (!unhandled.isEmpty() && (deathsMustBeHandled || !anyFinished || status != ExitStatus.OK)) {
      fail(ExitStatus.FAILED, "the job failed, as no survivor recovered from the death");
    } else if (consequence != null) {
      fail(ExitStatus.FAILED, consequence);
    } else if (!anyFinished && status == ExitStatus.OK) {
      fail(ExitStatus.FAILED, "the job failed, as no rank lived to its end");
    }
    return status;
  }
}
