package io.muster.bootstrap.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which JVM options the user has set, wherever a JVM looks for them: on its command line, in three
 * variables, and in the files that those name.
 */
public final class UserOptions {
  /** Variables from which every JVM takes further options. */
  public static final List<String> VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  /** A comment, or a word with any quoted parts. */
  private static final Pattern WORD =
      Pattern.compile("#.*|((?:[^\\s\"']++|\"[^\"]*+\"|'[^']*+')++)");

  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*+)\"|'([^']*+)'");
  private static final Pattern FILE = Pattern.compile("(?:@|-XX:VMOptionsFile=|(-XX:Flags=))(.+)");
  private static final Pattern NAME = Pattern.compile("-XX:[+-]?(\\w+)|(-Xmx|-D[^=]*|-[\\w-]+)");
  private static final Pattern NUMBER = Pattern.compile("(?:-Xmx|.*=)(\\d+\\.?\\d*)([kKmMgGtT]?)");

  private static final Set<String> MODULE_OPTIONS =
      Set.of("--add-modules", "--add-exports", "--module-path", "-p");

  /** The JVM's other names for a setting that Muster has a default for. */
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "-verbose",
          "-Xlog",
          "-Xloggc",
          "-Xlog",
          "MaxHeapSize",
          "-Xmx",
          "MaxRAMFraction",
          "MaxRAMPercentage",
          "DisplayVMOutputToStdout",
          "DisplayVMOutputToStderr",
          "AOTCache",
          "SharedArchiveFile",
          "AOTCacheOutput",
          "SharedArchiveFile",
          "AOTConfiguration",
          "SharedArchiveFile",
          "AOTMode",
          "SharedArchiveFile");

  private final List<String> flags;

  /** By name, the last of each option, which is the one that counts. */
  private final Map<String, String> options = new HashMap<>();

  private final List<String> words = new ArrayList<>();
  private final Set<String> files = new HashSet<>();

  /** Takes the flags of a JVM's command line, and the environment that it will have. */
  public UserOptions(List<String> flags, Map<String, String> environment) {
    this.flags = flags;
    // In the order in which a JVM reads them.
    addWords(environment.getOrDefault(VARIABLES.get(0), ""), "");
    addWords(environment.getOrDefault(VARIABLES.get(1), ""), "");
    flags.forEach(this::add);
    addWords(environment.getOrDefault(VARIABLES.get(2), ""), "");
  }

  /** Returns the options that go on the command line. */
  List<String> flags() {
    return flags;
  }

  /**
   * Returns the options that decide which classes a program may use, as {@code javac} takes them.
   */
  public List<String> forCompiler() {
    List<String> chosen = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i);
      if (MODULE_OPTIONS.contains(word) && i + 1 < words.size()) {
        chosen.addAll(List.of(word, words.get(i + 1)));
      } else if (MODULE_OPTIONS.contains(word.split("=", 2)[0])) {
        chosen.add(word);
      } else if (word.equals("--enable-preview")) {
        chosen.addAll(List.of(word, "-source", String.valueOf(Runtime.version().feature())));
      }
    }
    return chosen;
  }

  /** Tells whether the user has set what this flag sets, to any value. */
  boolean sets(String flag) {
    return options.containsKey(nameOf(flag));
  }

  /** Returns the number, such as 12.5 or 4g, that the user has given to this flag, if any. */
  OptionalDouble number(String flag) {
    Matcher number = NUMBER.matcher(options.getOrDefault(nameOf(flag), ""));
    if (!number.matches()) {
      return OptionalDouble.empty();
    }
    String unit = number.group(2).toLowerCase(Locale.ROOT);
    int power = unit.isEmpty() ? 0 : "kmgt".indexOf(unit) + 1;
    double value = Math.scalb(Double.parseDouble(number.group(1)), 10 * power);
    return OptionalDouble.of(number.group().contains("Fraction=") ? 100 / value : value);
  }

  private static String nameOf(String option) {
    Matcher matcher = NAME.matcher(option);
    if (!matcher.lookingAt()) {
      return option;
    }
    String name = matcher.group(matcher.start(1) >= 0 ? 1 : 2);
    return SYNONYMS.getOrDefault(name, name);
  }

  private void addWords(String text, String prefix) {
    for (Matcher word = WORD.matcher(text); word.find(); ) {
      if (word.group(1) != null) {
        add(prefix + QUOTED.matcher(word.group(1)).replaceAll("$1$2"));
      }
    }
  }

  private void add(String option) {
    Matcher file = FILE.matcher(option);
    if (!file.matches()) {
      options.put(nameOf(option), option);
      words.add(option);
    } else if (files.add(file.group(2))) {
      addWords(textOf(new File(file.group(2))), file.group(1) == null ? "" : "-XX:");
    }
  }

  private static String textOf(File file) {
    try {
      // Only a regular file is read. Reading a pipe would take its text away from the JVM.
      return file.isFile() ? Files.readString(file.toPath(), ISO_8859_1) : "";
    } catch (IOException unreadable) {
      // The JVM says so itself.
      return "";
    }
  }
}
