package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.examples.Hello;
import io.muster.test.launch.Launch;
import java.util.List;
import org.junit.jupiter.api.Test;

class OpenFilesTest {
  @Test
  void aLauncherWithTooFewFileDescriptorsExitsWithOneAndNamesTheLimit() {
    Launch job =
        Launch.run(Hello.class, "-n", "12")
            .under(List.of("sh", "-c", "ulimit -n 100 && exec \"$@\"", "sh"))
            .finish(1);
    assertThat(job.stderr()).contains("the limit is 100", "ulimit -n").hasLineCount(1);
  }
}
