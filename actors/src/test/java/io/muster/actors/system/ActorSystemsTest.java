package io.muster.actors.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import io.muster.actors.threads.UserThreads;
import java.util.List;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Test;

class ActorSystemsTest {
  @Test
  void aSystemAddsNoShutdownHookAndNeverEndsItsJvm() {
    ActorSystem<Void> system =
        ActorSystems.local(Behaviors.empty(), new UserThreads(getClass().getClassLoader()));
    try {
      Config config = system.settings().config().getConfig("pekko");
      assertThat(
              List.of(
                  "jvm-shutdown-hooks",
                  "jvm-exit-on-fatal-error",
                  "coordinated-shutdown.run-by-jvm-shutdown-hook",
                  "coordinated-shutdown.exit-jvm"))
          .noneMatch(config::getBoolean);
    } finally {
      system.terminate();
    }
  }
}
