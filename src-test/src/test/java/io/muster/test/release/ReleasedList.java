package io.muster.test.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A file of what releases have promised, one promise a line. Lines are only ever added. */
record ReleasedList(Path file) {
  static ReleasedList named(String name) {
    return new ReleasedList(Path.of("released", name));
  }

  List<String> lines() throws IOException {
    return Files.readAllLines(file);
  }

  /** Checks that every line is among today's. Under {@code -Drelease.record}, adds the new ones. */
  void assertKeptBy(Collection<String> today) throws IOException {
    Set<String> broken = new TreeSet<>(lines());
    broken.removeAll(today);
    assertThat(broken)
        .withFailMessage(
            "These lines of src-test/%s no longer hold. Users depend on them, so restore them; see"
                + " \"What stays fixed\" in docs/development.md.%n  %s",
            file, String.join("\n  ", broken))
        .isEmpty();
    if (Boolean.getBoolean("release.record")) {
      Files.write(file, new TreeSet<>(today));
    }
    assertThat(lines()).as("the lines of %s", file).isNotEmpty();
  }
}
