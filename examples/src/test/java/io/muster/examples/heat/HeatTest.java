package io.muster.examples.heat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.examples.OneJvm;
import io.muster.examples.cli.Kills;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeatTest {
  private static final int SIZE = 50;

  private static List<String> heat(int ranks, int steps, Map<Integer, Integer> kills) {
    return OneJvm.run(
        ranks, out -> new Heat(SIZE, steps, 10, new Kills(kills), Optional.empty(), out));
  }

  @Test
  void theChecksumDependsOnTheStepsAndNotOnTheRanks() {
    List<String> alone = heat(1, 60, Map.of());

    assertThat(heat(3, 60, Map.of())).isEqualTo(alone);
    assertThat(heat(1, 61, Map.of())).isNotEqualTo(alone);
  }

  @Test
  void theBitsAreTheSameAfterRankZeroAndAnotherDie() {
    assertThat(heat(4, 60, Map.of(0, 15, 2, 47)))
        .containsExactly(
            "rank 0 died and was replaced",
            "rank 2 died and was replaced",
            heat(1, 60, Map.of()).get(0));
  }

  @Test
  void thePictureShowsTheHotDiscWhateverTheRanks(@TempDir Path folder) throws IOException {
    Path one = folder.resolve("one.png");
    Path three = folder.resolve("three.png");
    OneJvm.run(1, out -> new Heat(SIZE, 3, 10, Kills.NONE, Optional.of(one), out));
    OneJvm.run(3, out -> new Heat(SIZE, 3, 10, Kills.NONE, Optional.of(three), out));

    assertThat(three).hasSameBinaryContentAs(one);
    BufferedImage image = ImageIO.read(three.toFile());
    assertThat(image.getWidth()).isEqualTo(SIZE);
    assertThat(image.getRGB(SIZE * 3 / 4, SIZE * 3 / 4)).isEqualTo(0xFFFFFFFF);
    assertThat(image.getRGB(SIZE - 1, 0)).isEqualTo(0xFF000000);
  }

  @Test
  void aPlateWithFewerColumnsThanRanksIsRefused() {
    assertThatThrownBy(
            () -> OneJvm.run(3, out -> new Heat(2, 1, 1, Kills.NONE, Optional.empty(), out)))
        .hasRootCauseMessage("--size must be at least the number of ranks, 3");
  }
}
