package io.muster.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageRankTest {
  @TempDir Path folder;

  /** Page 2 has no link. With b for each page's base, the scores are b, 1.425 b and 2.63625 b. */
  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void aSmallGraphGetsTheScoresThatItsEquationsGive(int ranks) throws IOException {
    assertThat(run(ranks, "\uFEFF# from, to\r\n0 1\r\n\r\n0\t2\r\n1,2"))
        .containsExactly(
            "3 pages, 3 links", "page 2 has the highest score, 0.52086935", "VERIFIED");
  }

  @Test
  void theMadeUpGraphVerifies() {
    assertThat(OneJvm.run(3, out -> new PageRank(Optional.empty(), out))).endsWith("VERIFIED");
  }

  @Test
  void aLineThatIsNoLinkIsQuoted() {
    assertThatThrownBy(() -> run(2, "0 1\n1 -2\n"))
        .hasRootCauseMessage("expected two page numbers, but a line is: 1 -2");
  }

  private List<String> run(int ranks, String edges) throws IOException {
    Path file = Files.writeString(folder.resolve("edges.txt"), edges);
    return OneJvm.run(ranks, out -> new PageRank(Optional.of(file), out));
  }
}
