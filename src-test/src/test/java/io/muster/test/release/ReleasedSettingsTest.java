package io.muster.test.release;

import io.muster.bootstrap.Muster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ReleasedSettingsTest {
  /** A row of the manual's table, which {@code DocsTest} keeps complete. */
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `(muster\\.[\\w.-]+)` \\| (?:none|`(.*?)`) \\|");

  @Test
  void everySettingStillTakesItsValues() throws IOException {
    ReleasedList released = ReleasedList.named("settings.txt");
    List<String> choices = new ArrayList<>(released.lines());
    ROW.matcher(Files.readString(Path.of("../docs/settings.md")))
        .results()
        .forEach(
            row -> choices.add(row.group(1) + "=" + (row.group(2) == null ? "" : row.group(2))));

    released.assertKeptBy(choices.stream().filter(ReleasedSettingsTest::isTaken).toList());
  }

  private static boolean isTaken(String choice) {
    String[] keyAndValue = choice.split("=", 2);
    try {
      Muster.builder().set(keyAndValue[0], keyAndValue[1]);
      return true;
    } catch (IllegalArgumentException refused) {
      return false;
    }
  }
}
