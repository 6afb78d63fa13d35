package io.muster.test.checkpoints;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A checkpoint folder, as a user's own commands see it. */
record Folder(Path path) {
  List<String> files() {
    try (Stream<Path> files = Files.list(path)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the names of the manifests, oldest first, without their numbers. */
  List<String> checkpoints() {
    return files().stream()
        .filter(file -> file.endsWith(".manifest"))
        .map(file -> file.replaceAll("^\\d+-|\\.manifest$", ""))
        .toList();
  }

  Path file(String ending) {
    return path.resolve(
        files().stream().filter(file -> file.endsWith(ending)).findFirst().orElseThrow());
  }

  void flipABit(String ending) throws IOException {
    byte[] bytes = Files.readAllBytes(file(ending));
    bytes[bytes.length / 2] ^= 1;
    Files.write(file(ending), bytes);
  }

  Map<String, String> contents() throws IOException {
    Map<String, String> contents = new TreeMap<>();
    for (String file : files()) {
      contents.put(file, Arrays.toString(Files.readAllBytes(path.resolve(file))));
    }
    return contents;
  }
}
