package io.muster.examples.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArgumentsTest {
  private enum Size {
    S,
    W
  }

  private record Parsed(Size size, int steps, Kills kills) {}

  private static Parsed parse(String line) {
    return Arguments.parse(
        List.of(line.split(" ", -1)),
        arguments ->
            new Parsed(
                arguments.choice("class", Size.S),
                arguments.integer("--steps", 5, 1, 100),
                Kills.parse(arguments, 10)));
  }

  @Test
  void wordsAndBothFormsOfOptionAreReadInAnyOrder() {
    assertThat(parse("--kill 1@2 w --steps=7 --kill=3@0"))
        .isEqualTo(new Parsed(Size.W, 7, new Kills(Map.of(1, 2, 3, 0))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          X                            | unknown class 'X': choose one of [S, W]
          S W                          | unexpected argument 'W'
          --step 3                     | unknown option --step
          --steps                      | --steps needs a value
          --steps --kill 1@1           | --steps needs a value
          --steps 1 --steps 2          | --steps is given more than once
          --steps -1                   | expected a whole number from 1 to 100
          --steps 99999999999999999999 | expected a whole number from 1 to 100
          --kill 2                     | expected a form such as 2@10
          --kill 2@10                  | expected a whole number from 0 to 9
          --kill 2@1 --kill 2@3        | names rank 2 twice
          """)
  void aMistakeIsNamed(String line, String message) {
    assertThatThrownBy(() -> parse(line))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aKillNeedsItsVictimAndASurvivor() {
    assertThatThrownBy(() -> new Kills(Map.of(4, 1)).requireSurvivable(4))
        .hasMessageContaining("at least 5 ranks");
    assertThatThrownBy(() -> new Kills(Map.of(0, 1)).requireSurvivable(1))
        .hasMessageContaining("at least 2 ranks");
  }

  @Test
  void anOutputFileNeedsAFolderAndMustNotBeOne(@TempDir Path folder) {
    Arguments.requireWritable(folder.resolve("new.csv"));
    assertThatThrownBy(() -> Arguments.requireWritable(folder)).hasMessageContaining("a folder");
    assertThatThrownBy(() -> Arguments.requireWritable(folder.resolve("missing/new.csv")))
        .hasMessageContaining("there is no folder");
  }
}
