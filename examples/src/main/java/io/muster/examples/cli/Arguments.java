package io.muster.examples.cli;

import io.muster.bootstrap.Muster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * An example's command line: plain words, and options written {@code --name value} or {@code
 * --name=value}. A parser takes what it knows, and whatever it leaves is a mistake.
 */
public final class Arguments {
  private final Deque<String> words = new ArrayDeque<>();
  private final Map<String, List<String>> options = new LinkedHashMap<>();

  private Arguments(List<String> args) {
    Deque<String> rest = new ArrayDeque<>(args);
    while (!rest.isEmpty()) {
      String arg = rest.remove();
      int equals = arg.indexOf('=');
      if (!arg.startsWith("--")) {
        words.add(arg);
      } else if (equals > 0) {
        add(arg.substring(0, equals), arg.substring(equals + 1));
      } else {
        add(arg, rest.isEmpty() || rest.element().startsWith("--") ? "" : rest.remove());
      }
    }
  }

  private void add(String option, String value) {
    options.computeIfAbsent(option, unused -> new ArrayList<>()).add(value);
  }

  /**
   * Parses the arguments of a {@code main}, or answers {@code --help} and returns nothing.
   *
   * <p>Every JVM of a job runs {@code main}, so help is a run of its own in which rank 0 prints.
   *
   * @throws UsageException with the mistake and the usage
   */
  public static <T> Optional<T> read(String[] args, String usage, Function<Arguments, T> parser) {
    if (List.of(args).contains("--help") || List.of(args).contains("-h")) {
      Muster.run(
          rank -> {
            if (rank.world().rank() == 0) {
              System.out.print(usage);
            }
          });
      return Optional.empty();
    }
    try {
      return Optional.of(parse(List.of(args), parser));
    } catch (UsageException mistake) {
      throw new UsageException(mistake.getMessage() + "\n" + usage.stripTrailing());
    }
  }

  /**
   * Applies a parser.
   *
   * @throws UsageException if it refuses an argument or leaves one
   */
  public static <T> T parse(List<String> args, Function<Arguments, T> parser) {
    Arguments arguments = new Arguments(args);
    T parsed = parser.apply(arguments);
    if (!arguments.options.isEmpty()) {
      throw new UsageException("unknown option " + arguments.options.keySet().iterator().next());
    }
    if (!arguments.words.isEmpty()) {
      throw new UsageException("unexpected argument '" + arguments.words.element() + "'");
    }
    return parsed;
  }

  /** Takes the next plain word as the name of a constant, in either case. */
  public <E extends Enum<E>> E choice(String what, E fallback) {
    String word = words.poll();
    if (word == null) {
      return fallback;
    }
    List<E> choices = List.of(fallback.getDeclaringClass().getEnumConstants());
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(word)) {
        return choice;
      }
    }
    throw new UsageException("unknown %s '%s': choose one of %s".formatted(what, word, choices));
  }

  /** Takes every value of an option that may be repeated. */
  public List<String> all(String option) {
    List<String> values = options.remove(option);
    if (values == null) {
      return List.of();
    }
    if (values.contains("")) {
      throw new UsageException(option + " needs a value");
    }
    return values;
  }

  /** Takes the value of an option that may be given once. */
  public Optional<String> text(String option) {
    List<String> values = all(option);
    if (values.size() > 1) {
      throw new UsageException(option + " is given more than once");
    }
    return values.stream().findFirst();
  }

  /** Takes a whole number from {@code min} to {@code max}. */
  public int integer(String option, int fallback, int min, int max) {
    return text(option).map(text -> integer(option, text, min, max)).orElse(fallback);
  }

  static int integer(String what, String text, int min, int max) {
    if (!text.matches("\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
      throw new UsageException(
          "%s cannot be '%s': expected a whole number from %s to %s"
              .formatted(what, text, min, max));
    }
    return Integer.parseInt(text);
  }

  /**
   * Refuses a file that cannot be written, before the work that would fill it. Only the rank that
   * writes it can tell, since the others may be on other hosts.
   */
  public static void requireWritable(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null || Files.isDirectory(file)) {
      throw new UsageException("cannot write " + file + ": it is a folder; name a file");
    }
    if (!Files.isDirectory(folder)) {
      throw new UsageException("cannot write " + file + ": there is no folder " + folder);
    }
    if (!Files.isWritable(Files.exists(file) ? file : folder)) {
      throw new UsageException("cannot write " + file + ": permission denied");
    }
  }
}
