package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;

/** Options that JDK 17 does not have. {@code .ci/run jdk25} runs these tests. */
@EnabledForJreRange(minVersion = 25)
@Tag("slow")
class NewerJdkTest {
  @Test
  void aJvmThatDeniesUnsafeIsToldWhichFlagAllowsIt() {
    Launch launch =
        Launch.java(Programs.Echo.class, "--sun-misc-unsafe-memory-access=deny").finish(1);

    assertThat(launch.stderr())
        .contains("--sun-misc-unsafe-memory-access=allow")
        .doesNotContain("pekko-bom");
  }

  @Test
  void aLaunchOnSeveralHostsPrintsNoWarningOfUnsafe() {
    Launch launch =
        Launch.script(Path.of("../examples/target/dist/muster/bin/muster"), "example")
            .args("--hosts=localhost,ann@127.0.0.1", "--ssh=sh -c 'exec sh'", "hello")
            .finish(0);

    assertThat(launch.stdout()).hasLineCount(2);
    assertThat(launch.stderr()).isEmpty();
  }

  @Test
  void anAgentAndItsRanksStartBesideAnAotOption() {
    Launch launch =
        Launch.run(
                Programs.Echo.class,
                "--hosts=ann@localhost",
                "--ssh=env JAVA_TOOL_OPTIONS=-XX:AOTMode=auto sh -c sh")
            .finish(0);

    assertThat(launch.stdout()).isEqualTo("0 []\n");
  }
}
