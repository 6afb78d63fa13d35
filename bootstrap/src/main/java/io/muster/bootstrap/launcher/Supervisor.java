package io.muster.bootstrap.launcher;

import io.muster.bootstrap.agent.Agent;
import io.muster.bootstrap.agent.Heartbeat;
import io.muster.bootstrap.control.FromAgent;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides, from what the agents report, when the job has formed, who is dead, and when the job is
 * over. The threads of {@link Agents} call it with each report and each tick. Its lock guards all
 * of its parts, and nothing under that lock blocks.
 *
 * <p>{@link JvmTable} lists the JVMs and tells each of the others. {@link Hosts} decides when a
 * whole host is lost, and {@link PartitionResolver} who goes when JVMs cannot hear each other.
 * {@link JvmAllocator} finds JVMs for spawned ranks, and {@link JobOutcome} keeps the exit status.
 * A JVM is announced as dead only once it is proven that it no longer runs: see {@link #review}.
 */
final class Supervisor {

  /** A JVM repeats a complaint within this time, or half the silence timeout, while it lasts. */
  private static final long COMPLAINT_MILLIS = 2000;

  /** A new spare's start-up would compete with the recovery that used the last one. */
  private static final long REPLENISH_AFTER_MILLIS = 1000;

  private static final String UNCALLED = " without calling Muster.run or Muster.builder().start()";

  private final StartupMessages startups;
  private final JvmTable jvmTable = new JvmTable();
  private final PartitionResolver partitions = new PartitionResolver();
  private final Hosts hosts;
  private final JvmAllocator allocator;
  private final JobOutcome outcome;
  private final StopRequest stopRequest;
  private FromJvm.@Nullable Register first;
  private long silenceMillis;
  private long joinMillis;
  private long clockMillis;
  private long allocatedNanos = System.nanoTime();
  private boolean over;

  @SuppressWarnings("NullAway") // The parts only keep this supervisor until it is whole.
  Supervisor(
      StartupMessages startups, List<ReadyHost> readyHosts, int jvmsPerHost, Consumer<String> say) {
    this.startups = startups;
    JobSpec plan = startups.plan();
    outcome = new JobOutcome(say);
    stopRequest = new StopRequest(plan.settings().duration(Setting.CHECKPOINT_GRACE));
    hosts = new Hosts(readyHosts, jvmTable, this::onLostWithHost);
    allocator = new JvmAllocator(jvmTable, hosts.all(), plan, jvmsPerHost, this::start);
    silenceMillis = plan.settings().duration(Setting.SILENCE_TIMEOUT).toMillis();
    joinMillis = plan.settings().duration(Setting.JOIN_TIMEOUT).toMillis();
    plan.founders().forEach(founder -> jvmTable.add(hosts.of(founder.host()), founder.rankIds()));
    allocator.replenishSpares();
  }

  synchronized List<Jvm> jvms() {
    return jvmTable.all();
  }

  List<AgentProxy> agents() {
    return hosts.all();
  }

  synchronized ToAgent.Startup startupOf(AgentProxy agent) {
    return startups.of(agent, jvmTable.liveOn(agent).size());
  }

  /** Takes an agent that has called, or tells that the job has no use for it. */
  synchronized boolean connected(
      AgentProxy agent, String address, Consumer<ToAgent> line, Runnable disconnect) {
    if (over || agent.line != null || agent.lost) {
      return false;
    }
    agent.line = line;
    agent.disconnect = disconnect;
    agent.address = address;
    agent.send(startupOf(agent));
    hosts.ping(agent, silenceMillis);
    jvmTable.liveOn(agent).forEach(this::start);
    return true;
  }

  private void start(Jvm jvm) {
    jvm.flags = RankFlags.of(startups.plan(), jvm.index, jvm.rankIds, jvm.founder);
    jvm.agent.send(
        new ToAgent.Start(jvm.index, jvm.flags.flags(), jvm.flags.debugged(), startups.of(jvm)));
  }

  /** The agent can no longer be counted on, and the cause is worded to follow a rank's name. */
  synchronized void lostTouch(AgentProxy agent, String cause) {
    if (over) {
      agent.finished = true;
      notifyAll();
    } else {
      hosts.markForKill(agent, cause);
    }
  }

  synchronized void heard(AgentProxy agent, FromAgent message) {
    if (message instanceof FromAgent.OfJvm about) {
      Jvm jvm = jvmTable.find(about.jvm());
      if (jvm != null && jvm.agent == agent) {
        heard(jvm, about);
        hosts.formCluster();
      }
    } else if (message instanceof FromAgent.Pong pong) {
      agent.lease.answered(pong, System.nanoTime());
      if (agent.lease.wantsClockSample()) {
        hosts.ping(agent, silenceMillis);
      }
    } else if (message instanceof FromAgent.Ready) {
      agent.ready = true;
    } else if (message instanceof FromAgent.Listening listening) {
      agent.member = listening.member();
    } else if (message instanceof FromAgent.Silent silent) {
      reportUnreachable(agent, silent.hosts());
    } else if (message instanceof FromAgent.Failed failed && !over) {
      hosts.markForKill(agent, failed.cause());
    } else if (message instanceof FromAgent.Finished) {
      agent.finished = true;
      notifyAll();
    }
  }

  /**
   * Turns one host's complaint about other hosts into complaints between their JVMs, because the
   * size of a side is counted in JVMs.
   */
  private void reportUnreachable(AgentProxy agent, List<Integer> silentHosts) {
    List<Integer> suspect =
        jvmTable.live().stream()
            .filter(jvm -> silentHosts.contains(jvm.agent.index))
            .map(jvm -> jvm.index)
            .toList();
    jvmTable.liveOn(agent).forEach(jvm -> partitions.add(jvm.index, suspect, clockMillis));
    if (!agent.retired) {
      // A silent host that has no JVM left appears in no complaint, so it is retired here.
      silentHosts.forEach(host -> hosts.retireIfEmpty(hosts.all().get(host)));
    }
  }

  private void heard(Jvm jvm, FromAgent.OfJvm message) {
    if (message instanceof FromAgent.Heard heard) {
      heard(jvm, heard.message());
    } else if (message instanceof FromAgent.Started started) {
      jvm.pid = started.pid();
    } else if (message instanceof FromAgent.AwaitsDebugger && jvm.debuggerWait() != null) {
      outcome.warn(jvm.subject() + " " + jvm.debuggerWait());
    } else if (message instanceof FromAgent.Connected) {
      jvm.connected = true;
    } else if (message instanceof FromAgent.Late late) {
      jvm.late = late.late();
      jvm.excuse = late.excuse();
      if (!jvm.excuse.isEmpty() && !over) {
        outcome.warn(jvm.subject() + " " + jvm.excuse);
      }
    } else if (message instanceof FromAgent.Blamed blamed) {
      jvm.blame(blamed.cause());
    } else if (message instanceof FromAgent.HungUp) {
      jvm.hungUp = true;
      review(jvm);
    } else if (message instanceof FromAgent.Exited exited) {
      jvm.status = exited.status();
      review(jvm);
    }
  }

  private void heard(Jvm jvm, FromJvm message) {
    if (message instanceof FromJvm.Exiting) {
      jvm.exiting = true;
    } else if (over || jvm.gone) {
      return;
    } else if (message instanceof FromJvm.Register register) {
      register(jvm, register);
    } else if (message instanceof FromJvm.Spawn request) {
      allocatedNanos = System.nanoTime();
      // A JVM that its peers have seen die gets no newcomers, since those peers may have ended the
      // run without waiting for them.
      if (!jvm.seenDeadByPeer) {
        jvm.send(allocator.place(request));
      }
    } else if (message instanceof FromJvm.ListNewcomers request) {
      jvm.send(allocator.listNewcomers(request));
    } else if (message instanceof FromJvm.Silent silent) {
      partitions.add(jvm.index, silent.jvms(), clockMillis);
    } else if (message instanceof FromJvm.DialFailed dial) {
      partitions.addFailedDial(dial.why(), clockMillis);
    } else if (message instanceof FromJvm.CatchesSignals catches) {
      stopRequest.setGrace(Duration.ofMillis(catches.graceMillis()));
    } else if (message instanceof FromJvm.Signalled signalled) {
      requestStop(signalled.number());
    } else if (message instanceof FromJvm.Left) {
      jvm.left = true;
      jvmTable.announceEnd(jvm);
    } else {
      recordOutcome(jvm, message);
    }
  }

  private void register(Jvm jvm, FromJvm.Register register) {
    if (first == null) {
      first = register;
      silenceMillis = register.silenceMillis();
      joinMillis = register.joinMillis();
    }
    Optional<String> conflict =
        register.terms().conflict(jvm.index, first.terms(), first.contact().jvm());
    if (conflict.isEmpty() && register.service() != first.service()) {
      conflict = Optional.of("some JVMs call run and others start; all must call the same");
    }
    if (conflict.isEmpty()) {
      jvm.service = register.service();

      if (stopRequest.isPending()) {
        jvm.send(new ToJvm.SaveAndStop());
      }
      jvmTable.register(jvm, register.contact());
      failIfSomeSkippedJob();
    } else if (jvmTable.isFormed()) {
      jvm.markForKill("was refused: " + conflict.get());
    } else {
      abort(ExitStatus.FAILED, "the job cannot form: " + conflict.get());
    }
  }

  private void recordOutcome(Jvm jvm, FromJvm message) {
    if (message instanceof FromJvm.Threw threw) {
      boolean inMain = threw.rankId() == FromJvm.WHOLE_JVM;
      jvm.threwInMain |= inMain;
      String who = inMain ? "main of " + jvm.name() : rank(jvm, threw.rankId());
      String report = who + " threw " + threw.stackTrace();
      if (threw.outOfHeap()) {
        jvm.threwOutOfHeap = true;
        report += "\nthat is out of memory; " + ExitStatus.HEAP_HINT;
      }
      if (threw.consequence()) {
        outcome.failAsConsequence(report);
      } else {
        outcome.fail(ExitStatus.FAILED, report);
      }
    } else if (message instanceof FromJvm.Failed failed) {
      outcome.fail(
          ExitStatus.FAILED,
          jvm.subject()
              + " cannot go on, since Muster's own code was cut short by "
              + failed.stackTrace());
    } else if (message instanceof FromJvm.Crashed crashed) {
      if (crashed.rankId() == FromJvm.WHOLE_JVM) {
        jvm.blame("called crash");
      } else {
        outcome.warn(rank(jvm, crashed.rankId()) + " called crash");
      }
    } else if (message instanceof FromJvm.Released) {
      jvm.released = true;
    } else if (message instanceof FromJvm.Concluded concluded && !jvm.released) {
      jvm.concluded = true;
      outcome.finished();
      if (!concluded.failure().isEmpty()) {
        outcome.failAsConsequence(concluded.failure());
      }
    } else if (message instanceof FromJvm.Stopped) {
      outcome.fail(ExitStatus.STOPPED, "");
    } else if (message instanceof FromJvm.Handled handled) {
      outcome.handled(handled.jvm());
    } else if (message instanceof FromJvm.Warn warning) {
      outcome.warn(warning.message());
    } else if (message instanceof FromJvm.Aborted aborted) {
      abort(aborted.status(), jvm.subject() + " ends the job with " + aborted.stackTrace());
    } else if (message instanceof FromJvm.Unusable unusable) {
      abort(ExitStatus.USAGE, unusable.reason());
    }
  }

  private static String rank(Jvm jvm, int id) {
    return "rank " + id + " on " + jvm.host();
  }

  /**
   * A JVM is lost with its host. Nothing is announced here, because each agent tells its own JVMs
   * when the cluster removes that host.
   */
  private void onLostWithHost(Jvm jvm) {
    jvm.gone = true;
    jvm.status = Objects.requireNonNullElse(jvm.status, ExitStatus.KILLED);
    review(jvm);
  }

  private void review(Jvm jvm) {
    if (!jvm.gone && jvm.isProvenOver()) {
      jvm.gone = true;
      if (!over && !jvm.left) {
        jvmTable.announceEnd(jvm);
      }
    }
    if (jvm.gone && jvm.status != null && !jvm.ended) {
      jvm.ended = true;
      if (!over) {
        recordEnd(jvm, jvm.status);
        jvmTable.formIfComplete();
        over |= jvmTable.all().stream().allMatch(each -> each.ended || each.isSpare());
      }
    }
    notifyAll();
  }

  private void recordEnd(Jvm jvm, int status) {
    String notice = jvm.subject() + " " + jvm.cause();
    boolean ownWill = jvm.exiting && !ExitStatus.isSignal(status);

    if (jvm.isSpare()) {
      // If a spare exits by itself before the job has formed, the founders will do the same, and
      // their report is the one to print.
      if (!jvm.left && (jvmTable.isFormed() || !ownWill)) {
        outcome.warn(notice);
        allocator.spareDied(jvm);
      }
    } else if (jvm.founder && !jvmTable.isFormed()) {
      boolean uncalled = ownWill && jvm.contact == null;
      if (uncalled && status == ExitStatus.OK) {
        // The program ended without a job, as after --help. That is a fault only if another JVM has
        // called Muster.
        jvm.skippedJob = true;
        outcome.finished();
        failIfSomeSkippedJob();
      } else {
        abort(
            uncalled && status == ExitStatus.USAGE ? ExitStatus.USAGE : ExitStatus.FAILED,
            notice + (uncalled ? UNCALLED : " before the job had formed"));
      }
    } else if (jvm.threwInMain || (jvm.threwOutOfHeap && jvm.ranOutOfHeap())) {
      return;
    } else if (jvm.concluded || jvm.released || jvm.left || (jvm.service && ownWill)) {
      if (!jvm.released) {
        outcome.finished();
      }
      if (ownWill && status != ExitStatus.OK) {
        outcome.failAsConsequence(notice);
      }
    } else {
      outcome.died(jvm.index, notice, jvm.service);
    }
  }

  private void failIfSomeSkippedJob() {
    List<Jvm> all = jvmTable.all();
    if (!jvmTable.isFormed() && all.stream().anyMatch(jvm -> jvm.founder && jvm.contact != null)) {
      all.stream()
          .filter(jvm -> jvm.skippedJob)
          .findFirst()
          .ifPresent(jvm -> abort(ExitStatus.FAILED, jvm.subject() + " " + jvm.cause() + UNCALLED));
    }
  }

  synchronized long tickMillis() {
    return Heartbeat.tickMillis(silenceMillis);
  }

  /**
   * Called after each sleep of {@code millis}; this is the only clock that counts against a JVM.
   */
  synchronized void tick(long millis) {
    if (over) {
      return;
    }
    clockMillis += millis;
    if (stopRequest.tick(millis)) {
      abort(stopRequest.overdueStatus(), stopRequest.overdueReason());
    }
    hosts.tick(millis, silenceMillis, joinMillis);
    for (Jvm jvm : jvmTable.live()) {
      if (jvm.contact == null && jvm.agent.ready && !jvm.flags.debugged() && jvm.excuse.isEmpty()) {
        awaitRegistration(jvm, millis);
      }
    }
    long staleMillis = Math.max(COMPLAINT_MILLIS, silenceMillis / 2);
    for (int index : partitions.losers(this::answers, clockMillis, 2 * millis, staleMillis)) {
      partitions
          .failedDialSince(clockMillis - silenceMillis)
          .ifPresent(why -> outcome.warn("a link is down: " + why));
      Jvm loser = jvmTable.all().get(index);
      loser.markForKill("was cut off from other JVMs of the job, and was ended");
      hosts.retireIfEmpty(loser.agent);
    }
    if (allocator.owesSpares()
        && System.nanoTime() - allocatedNanos
            > TimeUnit.MILLISECONDS.toNanos(REPLENISH_AFTER_MILLIS)
        && jvmTable.all().stream().noneMatch(jvm -> jvm.concluded)) {
      allocator.replenishSpares().forEach(this::start);
    }
  }

  private void awaitRegistration(Jvm jvm, long millis) {
    jvm.startingMillis += millis;
    if (jvm.startingMillis > joinMillis) {
      String late =
          "did not " + (jvm.connected ? "call Muster " : "reach its agent ") + within(joinMillis);
      if (jvm.founder) {
        abort(ExitStatus.FAILED, jvm.subject() + " " + late);
      } else {
        jvm.markForKill(late);
      }
    }
  }

  static String within(long joinMillis) {
    return "within %s (%s)"
        .formatted(Setting.JOIN_TIMEOUT.key(), Setting.describe(Duration.ofMillis(joinMillis)));
  }

  /**
   * A JVM that a debugger steps through may answer its agent, and still be too slow for its peers.
   */
  private boolean answers(int index) {
    Jvm jvm = jvmTable.find(index);
    return jvm != null
        && jvm.contact != null
        && !jvm.gone
        && !jvm.left
        && jvm.isResponsive()
        && !jvm.flags.debugged();
  }

  /** Asks the job to stop at a checkpoint. A JVM that has yet to register is asked when it does. */
  synchronized void requestStop(int signal) {
    if (stopRequest.begin(signal)) {
      jvmTable.live().stream()
          .filter(jvm -> jvm.contact != null)
          .forEach(jvm -> jvm.send(new ToJvm.SaveAndStop()));
    }
  }

  synchronized boolean isAskedToStop() {
    return stopRequest.isPending();
  }

  /** Ends the job early. An empty reason prints nothing. */
  synchronized void abort(int status, String reason) {
    if (!over) {
      outcome.fail(status, reason);
      over = true;
      notifyAll();
    }
  }

  /** Waits until the job is over, or the limit has passed; tells which. */
  synchronized boolean awaitOver(Duration limit) throws InterruptedException {
    return await(() -> over, limit);
  }

  /** Has the agents end every JVM that is left once the job is over, and waits until they have. */
  synchronized void stopAgents() throws InterruptedException {
    boolean early = jvmTable.all().stream().anyMatch(jvm -> !jvm.ended && !jvm.isSpare());
    jvmTable.live().stream()
        .filter(Jvm::isSpare)
        .forEach(spare -> spare.markForKill("was dismissed"));
    hosts.all().forEach(agent -> agent.send(new ToAgent.Finish(early)));
    await(
        () -> hosts.all().stream().allMatch(agent -> agent.finished || agent.line == null),
        Agent.GRACE.multipliedBy(3));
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

  synchronized int announce() {
    return outcome.announce();
  }
}
