package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.ClassPrepareRequest;
import io.muster.Op;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
@EnabledOnOs(OS.LINUX)
class DebugTest {
  static final class Sum {
    public static void main(String[] args) {
      Muster.run(Sum::add);
    }

    private static void add(Rank rank) {
      System.out.println(System.getProperty("who") + " sum " + rank.world().allReduce(1, Op.SUM));
    }
  }

  private static VirtualMachine attach(int port) throws Exception {
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.transport().name().equals("dt_socket"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = socket.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(String.valueOf(port));
    return socket.attach(arguments);
  }

  /** Returns with all threads of the JVM suspended at the start of {@code Sum.add}. */
  private static void runToBreakpoint(VirtualMachine jvm) throws InterruptedException {
    ClassPrepareRequest loaded = jvm.eventRequestManager().createClassPrepareRequest();
    loaded.addClassFilter(Sum.class.getName());
    loaded.enable();
    while (true) {
      EventSet events = jvm.eventQueue().remove();
      for (Event event : events) {
        if (event instanceof BreakpointEvent) {
          return;
        } else if (event instanceof ClassPrepareEvent prepared) {
          ReferenceType type = prepared.referenceType();
          jvm.eventRequestManager()
              .createBreakpointRequest(type.methodsByName("add").get(0).location())
              .enable();
        }
      }
      events.resume();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"--hosts=localhost:2", "--hosts=ann@localhost:2"})
  void aRankAtABreakpointOutlastsTheSilenceTimeoutAndItsLease(String hosts) throws Exception {
    int port = Sockets.freePort();
    try (Launch job =
        Launch.run(
                Sum.class,
                hosts,
                "--ssh=sh -c sh",
                "--debug=1:" + port,
                "-J-Dwho=r{rank}",
                "--set=muster.silence-timeout=4s")
            .start()) {
      job.awaitError("rank 1 on \\S+ waits for a debugger at 127.0.0.1:" + port);
      assertThat(Commands.run("cat", "/proc/net/tcp", "/proc/net/tcp6").lines())
          .filteredOn(line -> line.matches(".*:%04X 0+:0000 0A .*".formatted(port)))
          .as("listens on loopback alone")
          .isNotEmpty()
          .allMatch(line -> line.contains("0100007F:"));
      VirtualMachine jvm = attach(port);
      runToBreakpoint(jvm);

      job.awaitError("rank 1 on \\S+ is held by a debugger");
      Thread.sleep(5000);
      jvm.dispose();

      job.assertExit(0);
      assertThat(job.stdout().lines()).containsExactlyInAnyOrder("r0 sum 2", "r1 sum 2");
    }
  }

  @Test
  void aJvmThatWaitsForItsDebuggerDoesNotTimeTheStartOut() throws Exception {
    try (Launch job =
        Launch.run(
                Sum.class,
                "--debug=0:" + Sockets.freePort(),
                "--set=muster.join-timeout=100ms",
                "--set=muster.silence-timeout=1s",
                "--timeout=3s")
            .start()) {
      job.assertExit(124);

      assertThat(job.stderr()).containsPattern("JVM 0 on \\S+ \\(rank 0\\) waits for a debugger");
    }
  }

  @Test
  void theRankInAFlagIsTheLowestOfItsJvm() {
    Launch job =
        Launch.run(Sum.class, "-n", "3", "--ranks-per-jvm=2", "-J-Dwho={rank}/{rank}").finish(0);

    assertThat(job.stdout().lines())
        .containsExactlyInAnyOrder("0/0 sum 3", "0/0 sum 3", "2/2 sum 3");
  }
}
