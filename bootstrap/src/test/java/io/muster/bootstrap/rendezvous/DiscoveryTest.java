package io.muster.bootstrap.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.JoinMessage;
import io.muster.bootstrap.rendezvous.Discovery.Past;
import io.muster.bootstrap.rendezvous.Discovery.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the seed "a" makes of the job that last ran at its address. */
class DiscoveryTest {
  private static final Reply ABSENT = new Discovery.Absent();
  private static final Reply SILENT = new Discovery.Unknown("does not answer");
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private static boolean founds(Set<String> seeds, Past past, Map<String, Reply> replies) {
    Discovery discovery = new Discovery("a");
    for (long second = 0; second < 10; second++) {
      long nanos = Duration.ofSeconds(second).toNanos();
      assertThat(discovery.beginRound(seeds, past, nanos)).isEqualTo(replies.keySet());
      if (discovery.endRound(replies, nanos) instanceof Discovery.Found) {
        return true;
      }
    }
    return false;
  }

  @Test
  void theOnlySeedWaitsForAFormerMemberThatIsSilentButNotForOneThatHasEnded() {
    Past past = new Past(Set.of("b"), false);
    assertThat(founds(Set.of("a"), past, Map.of("b", SILENT))).isFalse();
    assertThat(founds(Set.of("a"), past, Map.of("b", ABSENT))).isTrue();
  }

  @Test
  void aJvmThatWasCutOffFoundsAJobOnlyBesideMostOfItsFormerMembers() {
    Set<String> seeds = Set.of("a", "b", "c");
    Past past = new Past(Set.of("b", "c"), true);
    Reply searching = new Discovery.Heard(new JoinMessage.Searching("b", true));
    assertThat(founds(seeds, past, Map.of("b", ABSENT, "c", ABSENT))).isFalse();
    assertThat(founds(seeds, past, Map.of("b", searching, "c", ABSENT))).isTrue();
    assertThat(founds(seeds, Past.NONE, Map.of("b", ABSENT, "c", ABSENT))).isTrue();
  }

  @Test
  void aListOfMembersCountsOnlyWhileItIsRecentAndUntouched(@TempDir Path folder)
      throws IOException {
    Secret secret = Secret.random();
    MemberFile written = new MemberFile(folder, secret, "a");
    MemberFile successor = new MemberFile(folder, secret, "a");
    written.write(Set.of("b", "c"));
    assertThat(successor.read(MINUTE)).containsExactlyInAnyOrder("b", "c");
    assertThat(new MemberFile(folder, Secret.random(), "a").read(MINUTE)).isEmpty();

    Path file;
    try (Stream<Path> files = Files.list(folder)) {
      file = files.findAny().orElseThrow();
    }
    Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(120)));
    assertThat(successor.read(MINUTE)).isEmpty();
    written.write(Set.of("b", "c"));
    assertThat(successor.read(MINUTE)).hasSize(2);
    Files.writeString(file, Files.readString(file) + " d");
    assertThat(successor.read(MINUTE)).isEmpty();
    written.write(Set.of());
    assertThat(folder).isEmptyDirectory();
  }
}
