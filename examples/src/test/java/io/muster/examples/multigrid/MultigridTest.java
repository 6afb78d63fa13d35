package io.muster.examples.multigrid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.muster.examples.OneJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MultigridTest {
  @TempDir Path folder;

  private List<String> solve(int ranks) {
    return OneJvm.run(
        ranks, out -> new Multigrid(32, Optional.of(folder.resolve(ranks + ".npy")), out));
  }

  @Test
  void oneFourAndTwelveRanksReachTheKnownSolutionWithTheSameBits() throws IOException {
    List<String> alone = solve(1);
    assertThat(alone).endsWith("VERIFIED");
    for (int ranks : new int[] {4, 12}) {
      assertThat(solve(ranks)).isEqualTo(alone);
      assertThat(folder.resolve(ranks + ".npy")).hasSameBinaryContentAs(folder.resolve("1.npy"));
    }
    ByteBuffer file =
        ByteBuffer.wrap(Files.readAllBytes(folder.resolve("12.npy")))
            .order(ByteOrder.LITTLE_ENDIAN);
    int centre = (15 * 31 + 15) * 31 + 15;
    assertThat(file.getDouble(128 + 8 * centre)).isCloseTo(1, within(1e-7));
  }
}
