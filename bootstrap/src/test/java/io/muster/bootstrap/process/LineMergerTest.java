package io.muster.bootstrap.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.control.Destination;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LineMergerTest {
  private final StringBuilder shown = new StringBuilder();
  private final LineMerger.Source a = source();
  private final LineMerger.Source b = source();
  private LineMerger merger = new LineMerger(Destination.PIPE);

  private LineMerger.Source source() {
    return new LineMerger.Source(bytes -> shown.append(new String(bytes, UTF_8)));
  }

  private void write(LineMerger.Source source, String text) {
    merger.write(source, text.getBytes(UTF_8), 0, text.length());
  }

  private void tick(int ticks) {
    for (int i = 0; i < ticks && merger.wantsTick(); i++) {
      merger.tick();
    }
  }

  @Test
  void aLineIsHeldUntilItEndsAndTheLastOneIsEnded() {
    write(a, "a");
    write(b, "x\ny");
    write(a, "b\nc");
    merger.end(b);
    merger.end(a);
    merger.end(a);
    assertThat(shown).hasToString("x\nab\ny\nc\n");
  }

  @Test
  void aPromptShowsAndTheOthersWaitForItsEnd() {
    write(a, "size? ");
    tick(LineMerger.QUIET_TICKS);
    write(b, "other\n");
    tick(LineMerger.PROGRAM_TICKS - 1);
    assertThat(shown).hasToString("size? ");
    write(a, "5\n");
    assertThat(shown).hasToString("size? 5\nother\n");
    assertThat(merger.wantsTick()).isFalse();
  }

  @Test
  void onATerminalAnOpenLineSoonGivesWayAndIsThenPrintedWhole() {
    merger = new LineMerger(Destination.TERMINAL);
    write(a, "solving");
    tick(LineMerger.QUIET_TICKS);
    write(b, "other\n");
    tick(LineMerger.PERSON_TICKS);
    assertThat(shown).hasToString("solving\nother\n");
    write(a, ": done\n");
    assertThat(shown).hasToString("solving\nother\nsolving: done\n");
  }

  @Test
  void aCutLineThatOnlyEndsIsNotRepeated() {
    write(a, "size? ");
    tick(LineMerger.QUIET_TICKS + LineMerger.PROGRAM_TICKS);
    write(b, "other\n");
    write(a, "\nnext\n");
    assertThat(shown).hasToString("size? \nother\nnext\n");
  }

  @Test
  void aFileIsShownProgressMarksButNoOtherUnfinishedLine() {
    merger = new LineMerger(Destination.FILE);
    write(b, "sum: ");
    write(a, "\r1%");
    tick(1000);
    write(a, "\r2%");
    assertThat(shown).hasToString("\r1%\r2%");
    write(b, "7\n");
    write(a, " done\n");
    assertThat(shown).hasToString("\r1%\r2%\nsum: 7\n\r2% done\n");
  }

  @Test
  void whatIsHeldIsBoundedAndAnEndlessLineLosesNothing() {
    String piece = "x".repeat(LineMerger.MAX_LINE_BYTES);
    write(a, piece);
    write(a, piece);
    assertThat(shown.length()).isEqualTo(2 * piece.length());
    write(b, "y\n".repeat(LineMerger.MAX_HELD_BYTES / 2));
    write(a, "z\n");
    assertThat(
            shown
                .toString()
                .equals(piece + piece + "\n" + "y\n".repeat(LineMerger.MAX_HELD_BYTES / 2) + "z\n"))
        .isTrue();
  }

  @Test
  void howeverWritesAndTicksFallNoLineMixesAndEachAppearsWholeInOrder() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      merger = new LineMerger(Destination.values()[seed % 3]);
      shown.setLength(0);
      List<LineMerger.Source> sources = List.of(source(), source(), source());
      List<StringBuilder> written =
          List.of(new StringBuilder(), new StringBuilder(), new StringBuilder());
      for (int step = 0; step < 100; step++) {
        int who = random.nextInt(3);
        String letter = Character.toString('a' + who);
        String text =
            letter.repeat(1 + random.nextInt(3)) + (random.nextInt(3) == 0 ? ".\n" + letter : "");
        written.get(who).append(text);
        write(sources.get(who), text);
        tick(random.nextInt(8) == 0 ? 300 : random.nextInt(3));
      }
      for (int who = 0; who < 3; who++) {
        write(sources.get(who), ".\n");
      }
      assertThat(shown.toString().lines())
          .as("seed %d", seed)
          .allMatch(line -> line.matches("(a+|b+|c+)\\.?"));
      for (int who = 0; who < 3; who++) {
        String letter = Character.toString('a' + who);
        assertThat(
                shown
                    .toString()
                    .lines()
                    .filter(line -> line.startsWith(letter) && line.endsWith(".")))
            .as("seed %d", seed)
            .isEqualTo((written.get(who) + ".").lines().toList());
      }
    }
  }
}
