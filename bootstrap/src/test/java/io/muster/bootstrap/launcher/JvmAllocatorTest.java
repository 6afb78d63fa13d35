package io.muster.bootstrap.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.hosts.Host;
import io.muster.runtime.settings.Settings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Two hosts with two JVMs each, which is all that they have room for. */
class JvmAllocatorTest {
  private final List<Jvm> started = new ArrayList<>();
  private final JvmAllocator allocator;

  JvmAllocatorTest() {
    List<AgentProxy> readyHosts =
        List.of(new AgentProxy(0, readyHost("a")), new AgentProxy(1, readyHost("b")));
    JvmTable roster = new JvmTable();
    List<Host> hosts = new ArrayList<>();
    for (int id = 0; id < 4; id++) {
      hosts.add(roster.add(readyHosts.get(id / 2), List.of(id)).agent.readyHost.host());
    }
    JobSpec plan =
        new JobSpec(
            null,
            List.of(),
            hosts,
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
    allocator = new JvmAllocator(roster, readyHosts, plan, 2, started::add);
  }

  private static ReadyHost readyHost(String name) {
    return new ReadyHost(new Host(name, null, 2), false, "", InetAddress.getLoopbackAddress());
  }

  @Test
  void aReplacementTakesThePlaceOfAJvmWhoseDeathOnlyTheSurvivorsHaveSeen() {
    FromJvm.Spawn request = new FromJvm.Spawn("repair", List.of(3), new byte[0], List.of(3));
    ToJvm.Placed placed = allocator.place(request);

    assertThat(placed.refusal()).isEmpty();
    assertThat(allocator.place(request)).isEqualTo(placed);
    assertThat(started).extracting(Jvm::host).containsExactly("b");
  }

  @Test
  void onlyLiveJvmsThatWereGivenANewcomerAreListed() {
    allocator.place(new FromJvm.Spawn("repair", List.of(2, 3), new byte[0], List.of(2, 3)));

    assertThat(allocator.listNewcomers(new FromJvm.ListNewcomers(List.of(2, 3))).jvms())
        .containsExactly(4, 5);
    assertThat(allocator.listNewcomers(new FromJvm.ListNewcomers(List.of(2, 3, 4))).jvms())
        .containsExactly(5);
  }

  @Test
  void fullHostsRefuseANewcomer() {
    FromJvm.Spawn request = new FromJvm.Spawn("spawn", List.of(4), new byte[0], List.of());

    assertThat(allocator.place(request).refusal()).contains("no room");
    assertThat(started).isEmpty();
  }
}
