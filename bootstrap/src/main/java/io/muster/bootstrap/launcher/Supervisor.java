package io.muster.bootstrap.launcher;

import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.JvmProcess;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides, from what the JVMs say and do, when the job has formed, who is dead, and when it is
 * over. Its lock guards the roster and everything in it; nothing under that lock blocks. The
 * threads of {@link Watch} bring it the events.
 */
final class Supervisor {
  private static final int TICKS_PER_SILENCE = 10;
  private static final long SHORTEST_TICK_MILLIS = 10;
  private static final long LONGEST_TICK_MILLIS = 1500;

  /** A JVM repeats a complaint within this time, or half the silence timeout, while it lasts. */
  private static final long COMPLAINT_MILLIS = 2000;

  /** A new spare's start-up would compete with the recovery that used the last one. */
  private static final long RESTOCK_AFTER_MILLIS = 1000;

  private final Starter starter;
  private final Consumer<Jvm> start;
  private final Roster roster = new Roster();
  private final Accusations accusations = new Accusations();
  private final Set<String> sharedMemoryDirs = new LinkedHashSet<>();
  private final Recruiter recruiter;
  private final Verdict verdict;
  private FromJvm.@Nullable Enrol first;
  private long silenceMillis;
  private long joinMillis;
  private long clockMillis;
  private long recruitedNanos = System.nanoTime();
  private boolean over;

  /** Calls {@code start}, which must not block, for each JVM that the job needs. */
  Supervisor(Starter starter, Sites sites, int jvmsPerHost, Consumer<Jvm> start) {
    this.starter = starter;
    this.start = start;
    Plan plan = starter.plan();
    verdict = new Verdict(starter.console()::say);
    recruiter = new Recruiter(roster, sites.all(), plan, jvmsPerHost, start);
    silenceMillis = plan.settings().duration(Setting.SILENCE_TIMEOUT).toMillis();
    joinMillis = plan.settings().duration(Setting.JOIN_TIMEOUT).toMillis();
    plan.founders().forEach(founder -> roster.add(sites.of(founder.host()), founder.rankIds()));
    recruiter.restock();
  }

  synchronized List<Jvm> jvms() {
    return roster.all();
  }

  synchronized Set<String> sharedMemoryDirs() {
    return Set.copyOf(sharedMemoryDirs);
  }

  synchronized void started(Jvm jvm, JvmProcess process) {
    jvm.process = process;
    if (over || jvm.cause != null) {
      process.kill();
    }
  }

  /** Returns the JVM that has called, or null if the job has no use for it. */
  synchronized @Nullable Jvm connected(int index, Line line) {
    Jvm jvm = roster.find(index);
    if (over || jvm == null || jvm.line != null || jvm.gone) {
      return null;
    }
    jvm.line = line;
    jvm.send(starter.brief(jvm, silenceMillis));
    ping(jvm);
    return jvm;
  }

  synchronized void heard(Jvm jvm, FromJvm message) {
    if (message instanceof FromJvm.Exiting) {
      jvm.exiting = true;
    } else if (over || jvm.gone) {
      return;
    } else if (message instanceof FromJvm.Pong pong) {
      jvm.pulse.answered(pong, System.nanoTime());
      if (jvm.site.isRemote() && jvm.pulse.wantsClockSample()) {
        ping(jvm);
      }
    } else if (message instanceof FromJvm.Enrol enrol) {
      enrol(jvm, enrol);
    } else if (message instanceof FromJvm.Spawn request) {
      recruitedNanos = System.nanoTime();
      jvm.send(recruiter.place(request));
    } else if (message instanceof FromJvm.Silent silent) {
      accusations.add(jvm.index, silent.jvms(), clockMillis);
    } else if (message instanceof FromJvm.Left) {
      jvm.left = true;
      roster.announceEnd(jvm);
    } else {
      judge(jvm, message);
    }
  }

  private void enrol(Jvm jvm, FromJvm.Enrol enrol) {
    if (first == null) {
      first = enrol;
      silenceMillis = enrol.silenceMillis();
      joinMillis = enrol.joinMillis();
    }
    Optional<String> conflict =
        enrol.terms().conflict(jvm.index, first.terms(), first.contact().jvm());
    if (conflict.isEmpty() && enrol.service() != first.service()) {
      conflict = Optional.of("some JVMs call run and others start; all must call the same");
    }
    if (conflict.isEmpty()) {
      jvm.service = enrol.service();
      sharedMemoryDirs.add(enrol.sharedMemoryDir());
      roster.enrol(jvm, enrol.contact());
    } else if (roster.isFormed()) {
      condemn(jvm, "was refused: " + conflict.get());
    } else {
      abort(ExitStatus.FAILED, "the job cannot form: " + conflict.get());
    }
  }

  private void judge(Jvm jvm, FromJvm message) {
    if (message instanceof FromJvm.Threw threw) {
      boolean inMain = threw.rankId() == FromJvm.WHOLE_JVM;
      jvm.threwInMain |= inMain;
      String who = inMain ? "main of " + jvm.name() : rank(jvm, threw.rankId());
      if (threw.consequence()) {
        verdict.failAsConsequence(who + " threw " + threw.stackTrace());
      } else {
        verdict.fail(ExitStatus.FAILED, who + " threw " + threw.stackTrace());
      }
    } else if (message instanceof FromJvm.Crashed crashed) {
      if (crashed.rankId() == FromJvm.WHOLE_JVM) {
        jvm.blame("called crash");
      } else {
        verdict.warn(rank(jvm, crashed.rankId()) + " called crash");
      }
    } else if (message instanceof FromJvm.Concluded concluded) {
      jvm.concluded = true;
      verdict.finished();
      if (!concluded.failure().isEmpty()) {
        verdict.failAsConsequence(concluded.failure());
      }
    } else if (message instanceof FromJvm.Handled handled) {
      verdict.handled(handled.jvm());
    } else if (message instanceof FromJvm.Warn warning) {
      verdict.warn(warning.message());
    } else if (message instanceof FromJvm.Unusable unusable) {
      abort(ExitStatus.USAGE, unusable.reason());
    }
  }

  private static String rank(Jvm jvm, int id) {
    return "rank " + id + " on " + jvm.site.name();
  }

  /** Its line has closed. Returns the process if that has just been killed for it. */
  synchronized @Nullable JvmProcess hangingUp(Jvm jvm) {
    jvm.pulse.revoke();
    if (jvm.exiting || jvm.site.isRemote() || jvm.process == null) {
      return null;
    }
    jvm.process.kill();
    return jvm.process;
  }

  synchronized void hungUp(Jvm jvm) {
    jvm.hungUp = true;
    review(jvm);
  }

  synchronized void exited(Jvm jvm, int status) {
    jvm.status = status;
    if (jvm.site.isRemote() && status == ExitStatus.SSH_FAILED && !jvm.exiting && !jvm.hungUp) {
      condemn(jvm, "lost its ssh connection");
    }
    review(jvm);
  }

  synchronized void couldNotStart(Jvm jvm, String reason) {
    jvm.blame("could not be started (" + reason + ")");
    exited(jvm, ExitStatus.FAILED);
  }

  private void review(Jvm jvm) {
    if (!jvm.gone && jvm.isProvenOver()) {
      jvm.gone = true;
      if (!over && !jvm.left) {
        roster.announceEnd(jvm);
      }
    }
    if (jvm.gone && jvm.status != null && !jvm.ended) {
      jvm.ended = true;
      if (!over) {
        judgeEnd(jvm, jvm.status);
        roster.formIfComplete();
        over |= roster.all().stream().allMatch(each -> each.ended || each.isSpare());
      }
    }
    notifyAll();
  }

  private void judgeEnd(Jvm jvm, int status) {
    String notice = jvm.subject() + " " + jvm.cause();
    boolean ownWill = jvm.exiting && !ExitStatus.isSignal(status);
    if (jvm.site.isRemote() && !jvm.exiting && status == ExitStatus.SSH_FAILED) {
      recruiter.avoid(jvm.site);
    }
    if (jvm.isSpare()) {
      // Before the job forms, a founder that ends the same way says it better.
      if (!jvm.left && (roster.isFormed() || !ownWill)) {
        verdict.warn(notice);
        recruiter.spareDied(jvm);
      }
    } else if (jvm.founder && !roster.isFormed()) {
      boolean uncalled = ownWill && jvm.contact == null;
      abort(
          uncalled && status == ExitStatus.USAGE ? ExitStatus.USAGE : ExitStatus.FAILED,
          notice
              + (uncalled
                  ? " without calling Muster.run or Muster.builder().start()"
                  : " before the job had formed"));
    } else if (jvm.threwInMain) {
      return;
    } else if (jvm.concluded || jvm.left || (jvm.service && ownWill)) {
      verdict.finished();
      if (ownWill && status != ExitStatus.OK) {
        verdict.failAsConsequence(notice);
      }
    } else {
      verdict.died(jvm.index, notice, jvm.service);
    }
  }

  synchronized long tickMillis() {
    long share = silenceMillis / TICKS_PER_SILENCE;
    return Math.max(SHORTEST_TICK_MILLIS, Math.min(LONGEST_TICK_MILLIS, share));
  }

  /**
   * Called after each sleep of {@code millis}; this is the only clock that counts against a JVM.
   */
  synchronized void tick(long millis) {
    if (over) {
      return;
    }
    clockMillis += millis;
    for (Jvm jvm : roster.live()) {
      if (jvm.contact == null) {
        awaitEnrolment(jvm, millis);
      }
      if (jvm.line != null) {
        takePulse(jvm, millis);
      }
    }
    long staleMillis = Math.max(COMPLAINT_MILLIS, silenceMillis / 2);
    for (int index : accusations.losers(this::answers, clockMillis, 2 * millis, staleMillis)) {
      condemn(roster.all().get(index), "was cut off from other JVMs of the job, and was ended");
    }
    if (recruiter.owesSpares()
        && System.nanoTime() - recruitedNanos > TimeUnit.MILLISECONDS.toNanos(RESTOCK_AFTER_MILLIS)
        && roster.all().stream().noneMatch(jvm -> jvm.concluded)) {
      recruiter.restock().forEach(start);
    }
  }

  private void awaitEnrolment(Jvm jvm, long millis) {
    jvm.startingMillis += millis;
    if (jvm.startingMillis > joinMillis) {
      String late =
          "did not %s within %s (%s)"
              .formatted(
                  jvm.line == null ? "reach the launcher" : "call Muster",
                  Setting.JOIN_TIMEOUT.key(),
                  seconds(joinMillis));
      if (jvm.founder) {
        abort(ExitStatus.FAILED, jvm.subject() + " " + late);
      } else {
        condemn(jvm, late);
      }
    }
  }

  private void takePulse(Jvm jvm, long millis) {
    // Nobody waits for a job's only JVM, which may be in a debugger, or for one that has left.
    boolean alone = starter.reach() == ToJvm.Reach.ALONE && !jvm.site.isRemote();
    if (alone || (jvm.exiting && jvm.left)) {
      return;
    } else if (!jvm.pulse.isAwaited()) {
      ping(jvm);
    } else if (jvm.pulse.missed(millis)) {
      jvm.blame("did not answer for " + seconds(silenceMillis) + ", and was ended");
      kill(jvm);
      if (jvm.site.isRemote()) {
        jvm.leaseExpired = true;
        recruiter.avoid(jvm.site);
        review(jvm);
      }
    }
  }

  private static String seconds(long millis) {
    return millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
  }

  private boolean answers(int index) {
    Jvm jvm = roster.find(index);
    return jvm != null && jvm.contact != null && !jvm.gone && !jvm.left && !jvm.pulse.isLate();
  }

  private void ping(Jvm jvm) {
    jvm.send(jvm.pulse.ping(System.nanoTime(), silenceMillis, jvm.site.isRemote()));
  }

  /** Ends a JVM. The others hear of it only once that is proven. */
  private void condemn(Jvm jvm, String cause) {
    jvm.blame(cause);
    jvm.pulse.revoke();
    if (jvm.site.isRemote() && jvm.line != null) {
      jvm.send(new ToJvm.Halt());
    } else {
      kill(jvm);
    }
  }

  private static void kill(Jvm jvm) {
    if (jvm.process != null) {
      jvm.process.kill();
    }
    if (jvm.line != null && jvm.site.isRemote()) {
      jvm.line.close();
    }
  }

  /** Ends the job early. An empty reason prints nothing. */
  synchronized void abort(int status, String reason) {
    if (!over) {
      verdict.fail(status, reason);
      over = true;
      notifyAll();
    }
  }

  /** Waits until the job is over, or the limit has passed; tells which. */
  synchronized boolean awaitOver(Duration limit) throws InterruptedException {
    return await(() -> over, limit);
  }

  /** Tells whether any rank's JVM has not ended by itself. */
  synchronized boolean hasStragglers() {
    return roster.all().stream().anyMatch(jvm -> !jvm.ended && !jvm.isSpare());
  }

  /** Ends every JVM that is left once the job is over. Programs get some time for their hooks. */
  synchronized void dismiss(Duration grace) throws InterruptedException {
    for (Jvm jvm : roster.live()) {
      if (jvm.isSpare() || jvm.line == null) {
        condemn(jvm, "was dismissed");
      } else {
        jvm.send(new ToJvm.Stop());
      }
    }
    BooleanSupplier reaped = () -> roster.all().stream().allMatch(jvm -> jvm.status != null);
    if (!await(reaped, grace)) {
      roster.live().forEach(jvm -> condemn(jvm, "was dismissed"));
      await(reaped, grace);
    }
    roster.all().forEach(Supervisor::kill);
    await(reaped, grace);
  }

  private boolean await(BooleanSupplier condition, Duration limit) throws InterruptedException {
    long startNanos = System.nanoTime();
    while (!condition.getAsBoolean()) {
      long leftMillis = limit.toMillis() - (System.nanoTime() - startNanos) / 1_000_000;
      if (leftMillis <= 0) {
        return false;
      }
      wait(leftMillis);
    }
    return true;
  }

  synchronized int pronounce() {
    return verdict.pronounce();
  }
}
