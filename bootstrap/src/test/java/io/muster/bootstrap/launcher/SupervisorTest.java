package io.muster.bootstrap.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.membership.Peer;
import io.muster.actors.spec.Contact;
import io.muster.bootstrap.control.FromAgent;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.JobFingerprint;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.program.Executable;
import io.muster.runtime.settings.Settings;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The launcher's decisions about hosts. Host 0 has JVM 0, host 1 has JVMs 1 and 2. */
class SupervisorTest {
  private static final long TICK_MILLIS = 1500;
  private static final int TICKS_PER_LEASE = 10;

  private final List<String> said = new ArrayList<>();
  private final List<List<ToAgent>> told = List.of(new ArrayList<>(), new ArrayList<>());
  private final Set<Integer> answering = new HashSet<>(Set.of(0, 1));
  private final Supervisor supervisor;

  SupervisorTest() {
    List<Host> hosts = List.of(new Host("a", null, 1), new Host("b", null, 2));
    JobSpec plan =
        new JobSpec(
            new Executable("app", List.of(), "App"),
            List.of(),
            List.of(hosts.get(0), hosts.get(1), hosts.get(1)),
            1,
            0,
            Map.of(),
            Settings.defaults(),
            List.of(),
            Map.of(),
            List.of(),
            false,
            null,
            null,
            null,
            null,
            null);
    InetAddress address = InetAddress.getLoopbackAddress();
    List<ReadyHost> readyHosts =
        hosts.stream().map(host -> new ReadyHost(host, true, "", address)).toList();
    supervisor =
        new Supervisor(
            new StartupMessages(plan, 3, 2, "job", Path.of("listing")), readyHosts, 8, said::add);
    for (AgentProxy agent : supervisor.agents()) {
      supervisor.connected(agent, "address", told.get(agent.index)::add, () -> {});
      supervisor.heard(agent, new FromAgent.Listening(new Peer(agent.index, "address", 1)));
    }
    for (int jvm = 0; jvm < 3; jvm++) {
      Contact contact = new Contact(jvm, 1, "host", "machine", 1, "1", "address", 1, 0);
      hear(Math.min(jvm, 1), new FromAgent.Connected(jvm));
      hear(
          Math.min(jvm, 1),
          new FromAgent.Heard(
              jvm,
              new FromJvm.Register(
                  contact,
                  new JobFingerprint(List.of()),
                  false,
                  "",
                  TICKS_PER_LEASE * TICK_MILLIS,
                  60_000)));
    }
  }

  private void hear(int host, FromAgent message) {
    supervisor.heard(supervisor.agents().get(host), message);
  }

  private void tick(int ticks) {
    for (int i = 0; i < ticks; i++) {
      supervisor.tick(TICK_MILLIS);
      answering.forEach(host -> hear(host, new FromAgent.Pong(0, 0)));
    }
  }

  private <T> List<T> told(int host, Class<T> type) {
    return told.get(host).stream().filter(type::isInstance).map(type::cast).toList();
  }

  private List<ToJvm.Dead> deathsForwardedTo(int host) {
    return told(host, ToAgent.Forward.class).stream()
        .map(ToAgent.Forward::message)
        .filter(ToJvm.Dead.class::isInstance)
        .map(ToJvm.Dead.class::cast)
        .toList();
  }

  @Test
  void theAgentsAreAskedToFormAClusterOnceTheJobHasFormed() {
    assertThat(told(0, ToAgent.Form.class))
        .singleElement()
        .satisfies(
            form -> assertThat(form.members()).extracting(Peer::index).containsExactly(0, 1));
  }

  @Test
  void anExitThatAnAgentSawIsProofAtOnce() {
    hear(1, new FromAgent.Exited(2, 137));
    hear(1, new FromAgent.HungUp(2));

    assertThat(deathsForwardedTo(0)).containsExactly(new ToJvm.Dead(2, "was killed by signal 9"));
  }

  @Test
  void aLostAgentsJvmsAreDeadOnlyOnceTheirLeaseIsOverAndOnlyByWayOfTheCluster() {
    supervisor.lostTouch(supervisor.agents().get(1), "lost its agent");
    tick(TICKS_PER_LEASE);
    assertThat(told(0, ToAgent.Down.class)).isEmpty();
    assertThat(said).isEmpty();

    tick(2);

    assertThat(told(0, ToAgent.Down.class))
        .containsExactly(
            new ToAgent.Down(
                1,
                List.of(new ToJvm.Dead(1, "lost its agent"), new ToJvm.Dead(2, "lost its agent"))));
    assertThat(deathsForwardedTo(0)).isEmpty();
    assertThat(said).containsExactly("rank 1 on b lost its agent", "rank 2 on b lost its agent");
  }

  @Test
  void aSilentAgentIsBorneForItsLeaseAndNoLonger() {
    answering.remove(1);
    tick(TICKS_PER_LEASE);
    assertThat(said).isEmpty();

    tick(2);

    assertThat(said).hasSize(2).allMatch(line -> line.contains("did not answer for 15 s"));
  }

  @Test
  void betweenHostsThatDoNotHearEachOtherTheOneWithFewerJvmsGoes() {
    for (int i = 0; i < 4; i++) {
      hear(0, new FromAgent.Silent(List.of(1)));
      tick(1);
    }

    assertThat(told(0, ToAgent.Kill.class)).containsExactly(new ToAgent.Kill(0));
    assertThat(told(1, ToAgent.Kill.class)).isEmpty();
    assertThat(told(1, ToAgent.Down.class)).containsExactly(new ToAgent.Down(0, List.of()));
    assertThat(deathsForwardedTo(1)).as("the kill is not proven yet").isEmpty();
  }

  @Test
  void theCauseOfAFailedDialIsPrintedOnlyWhenAJvmIsEndedForIt() {
    hear(1, new FromAgent.Heard(2, new FromJvm.DialFailed("refused")));
    tick(1);
    assertThat(said).isEmpty();

    for (int i = 0; i < 4; i++) {
      hear(1, new FromAgent.Heard(2, new FromJvm.Silent(List.of(1))));
      tick(1);
    }

    assertThat(said).containsExactly("a link is down: refused");
  }

  @Test
  void aSilentHostWithNoJvmLeftIsTakenOutOfTheCluster() {
    hear(0, new FromAgent.Exited(0, 137));
    hear(0, new FromAgent.HungUp(0));
    hear(1, new FromAgent.Silent(List.of(0)));
    assertThat(told(1, ToAgent.Down.class)).containsExactly(new ToAgent.Down(0, List.of()));
    assertThat(told(1, ToAgent.Kill.class)).isEmpty();
  }
}
