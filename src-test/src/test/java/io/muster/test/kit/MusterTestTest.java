package io.muster.test.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Rank;
import io.muster.testkit.MusterTest;
import io.muster.testkit.MusterTestKit;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;

class MusterTestTest {
  private static final CompletableFuture<Void> RELEASE = new CompletableFuture<>();
  private static ServerSocket port;

  private static Throwable failureOf(String test) {
    return EngineTestKit.engine("junit-jupiter")
        .selectors(DiscoverySelectors.selectMethod(Careless.class, test, MusterTestKit.class))
        .execute()
        .testEvents()
        .failed()
        .stream()
        .findFirst()
        .flatMap(event -> event.getRequiredPayload(TestExecutionResult.class).getThrowable())
        .orElseThrow();
  }

  @Test
  void aThreadOrAPortThatOutlivesATestFailsIt() throws IOException {
    try {
      Throwable failure = failureOf("leaks");
      assertThat(failure)
          .hasMessageContaining("thread \"forgotten\"")
          .hasMessageNotContaining("muster-");
      if (OS.LINUX.isCurrentOs()) {
        assertThat(failure).hasMessageContaining("port " + port.getLocalPort());
      }
    } finally {
      RELEASE.complete(null);
      port.close();
    }
  }

  @Test
  void aFaultThatNeverFiredFailsTheTest() {
    assertThat(failureOf("setsAFault")).hasMessageContaining("never fired");
  }

  @Nested
  @MusterTest(jvms = 2, ranksPerJvm = 3)
  class OnAClass {
    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void eachTestGetsAFreshKit(int victim, MusterTestKit kit) {
      kit.kill(victim).now();
      assertThat(kit.call(Rank::id)).hasSize(5).doesNotContain(victim);
    }
  }

  /** Static, so that only the tests above run it. */
  static class Careless {
    @MusterTest
    void leaks(MusterTestKit kit) throws IOException {
      port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
      new Thread(RELEASE::join, "forgotten").start();
    }

    @MusterTest
    void setsAFault(MusterTestKit kit) {
      kit.kill(0).before(0, "barrier", 1);
    }
  }
}
