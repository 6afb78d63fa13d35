package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ProfileTest {
  @TempDir Path dir;

  @Test
  void itFindsAPlantedSlowRankAndItsLineAndCountsCallsBytesAndSpans() {
    Path file = dir.resolve("profile.json");
    String summary =
        Launch.run(
                Lopsided.class,
                "-n",
                "4",
                "--ranks-per-jvm",
                "3",
                "--profile",
                "--profile-to",
                file.toString())
            .finish(0)
            .stderr();

    assertThat(summary)
        .containsPattern(
            "waited .* for rank 1, mostly in allReduce at .*meet\\(Lopsided.java:\\d+\\)."
                + " It computed mostly at .*dawdle\\(Lopsided.java:\\d+\\)")
        .containsPattern(" 40 +39.1 KiB  sendReceive at .*passOn")
        .contains("?$1 \\");
    assertThat(summary.lines().count()).isLessThan(24);
    Config profile = ConfigFactory.parseFile(file.toFile());
    assertThat(profile.getConfigList("awaited").get(0).getInt("rank")).isEqualTo(1);
    Config span = profile.getConfigList("spans").get(0);
    assertThat(span.getString("name")).isEqualTo(Lopsided.SPAN);
    assertThat(span.getInt("count")).isEqualTo(4 * Lopsided.STEPS);
    assertThat(span.getInt("mostOnRank")).isEqualTo(1);
    Config third = profile.getConfigList("ranks").get(2);
    // Its neighbour in the ring, which is also its first partner in each reduction.
    assertThat(third.getLong("bytesSentTo.3")).isEqualTo(1008L * Lopsided.STEPS);
    assertThat(third.getDouble("waiting")).isGreaterThan(third.getDouble("computing"));
  }

  @Test
  void aJobThatTimesOutShowsTheWaitThatNeverEnded() {
    String summary =
        Launch.run(
                Lopsided.class, "-n", "2", "--ranks-per-jvm", "2", "--profile", "--timeout", "8s")
            .args("hang")
            .finish(124)
            .stderr();

    assertThat(summary).containsPattern(" 1 +0 B  await at .*hang\\(Lopsided.java:\\d+\\)");
  }

  @Test
  void aJobThatFailsHasItsProfileToo() {
    String summary =
        Launch.run(Lopsided.class, "-n", "2", "--profile").args("fail").finish(1).stderr();

    assertThat(summary).contains("planted").containsPattern(" 20 +19.5 KiB  sendReceive at ");
  }

  @Test
  void aFileThatCannotBeWrittenIsRefusedBeforeTheJobRuns() {
    assertThat(refusal(dir.resolve("profile.txt"))).contains("ends in .html or .json");
    assertThat(refusal(dir.resolve("none/profile.json"))).contains("cannot write the profile");
  }

  private static String refusal(Path file) {
    return Launch.run(Lopsided.class, "--profile-to", file.toString()).finish(2).stderr();
  }
}
