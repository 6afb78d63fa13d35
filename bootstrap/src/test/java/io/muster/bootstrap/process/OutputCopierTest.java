package io.muster.bootstrap.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutputCopierTest {
  private static List<String> pump(boolean wholeLines, String... reads)
      throws InterruptedException {
    List<InputStream> parts =
        Stream.of(reads)
            .<InputStream>map(s -> new ByteArrayInputStream(s.getBytes(UTF_8)))
            .toList();
    List<String> writes = new CopyOnWriteArrayList<>();
    OutputCopier.start(
            new SequenceInputStream(Collections.enumeration(parts)),
            (bytes, length) -> writes.add(new String(bytes, 0, length, UTF_8)),
            wholeLines)
        .drain(Duration.ofMillis(250));
    return writes;
  }

  @Test
  void aLineIsHeldUntilItEndsAndTheLastOneIsEnded() throws InterruptedException {
    assertThat(pump(true, "a", "b\nc", "\rd")).containsExactly("ab\n", "c\r", "d\n");
  }

  @Test
  void aJobsOnlyJvmCanPrompt() throws InterruptedException {
    assertThat(pump(false, "name? ", "ok")).containsExactly("name? ", "ok");
  }

  @Test
  void anEndlessLineGoesInPiecesAndLosesNothing() throws InterruptedException {
    String line = "x".repeat(2 * OutputCopier.MAX_LINE_BYTES + 5) + "\n";

    List<String> writes = pump(true, line);

    assertThat(writes).hasSize(3);
    assertThat(String.join("", writes).length()).isEqualTo(line.length());
  }
}
