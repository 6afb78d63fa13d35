package io.muster.bootstrap.agent;

import io.muster.actors.system.Cgroups;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Asks Linux whether a process, or a child of it, is blocked on that process's standard input. */
final class InputReaders {
  private InputReaders() {}

  static boolean anyWaits(ProcessHandle root) {
    String input = target(root, "0");
    return !input.isEmpty()
        && Stream.concat(Stream.of(root), root.descendants())
            .anyMatch(process -> waitsFor(process, input));
  }

  private static boolean waitsFor(ProcessHandle process, String input) {
    File[] threads = new File("/proc/" + process.pid() + "/task").listFiles();
    for (File thread : threads == null ? new File[0] : threads) {
      for (String call : Cgroups.linesOf(thread.toPath().resolve("syscall"))) {
        // The call's number, which differs between processors, then its first argument.
        String[] words = call.split(" ", 3);
        if (words.length == 3
            && words[1].matches("0x\\p{XDigit}{1,5}")
            && target(process, Integer.decode(words[1]).toString()).equals(input)) {
          return true;
        }
      }
    }
    return false;
  }

  private static String target(ProcessHandle process, String descriptor) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/fd/" + descriptor))
          .toString();
    } catch (IOException closed) {
      return "";
    }
  }
}
