package io.muster.test.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FallbackTest {
  @Test
  void withoutSharedMemoryTheJobUsesTcpAndSaysSoOnce(@TempDir Path folder) {
    Path missing = folder.resolve("missing");
    Launch job =
        Launch.run(AllPairs.class, "-n", "3", "--set", "muster.shared-memory-dir=" + missing)
            .finish(0);
    assertThat(job.stdout().lines()).containsExactly("[0, 1, 2]", "[0, 1, 2]", "[0, 1, 2]");
    assertThat(job.stderr()).containsOnlyOnce("use TCP").contains(missing.toString());
  }

  /** Opens the link between every two ranks. */
  public static final class AllPairs {
    private AllPairs() {}

    public static void main(String[] args) {
      Muster.run(
          rank ->
              System.out.println(
                  rank.world()
                      .allToAllObject(Collections.nCopies(rank.world().size(), rank.id()))));
    }
  }
}
