package io.muster.runtime.codec;

import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The classes of a hierarchy that write something, from the top. Each object's body refers to their
 * description, such as {@code DateFormat:calendar,numberFormat;!:count}, which names a class of the
 * JDK and marks a class of the program that has serial methods. The JDK's classes gain and lose
 * fields between releases, so a reader matches those by name, as Java's own serialization does.
 */
final class SerialForm {
  /**
   * One class of the hierarchy.
   *
   * @param slots the index in {@code fields} of each field that the writer wrote, or -1
   */
  record Level(
      SerialFields fields,
      @Nullable MethodHandle writer,
      @Nullable MethodHandle reader,
      int[] slots) {
    boolean hasMethods() {
      return writer != null || reader != null;
    }

    private String name() {
      return JdkClasses.contains(fields.owner)
          ? fields.owner.getSimpleName()
          : hasMethods() ? "!" : "";
    }
  }

  private static final int CHECK_CHARS = 4;

  final List<Level> levels = new ArrayList<>();
  final String description;

  /** The added fields of all the classes. */
  final AddedFields added;

  /** The added fields of the classes without serial methods, which come before the first level. */
  final AddedFields loose;

  final List<RawField> looseFields;

  private final Class<?> type;

  /** The last description that was not this one's, and the levels that read it. */
  private String otherDescription;

  private List<Level> otherLevels = levels;

  /**
   * Finds the levels below {@code top}.
   *
   * @param serializableOnly whether to leave out the superclasses that are not serializable
   */
  SerialForm(Class<?> type, @Nullable Class<?> top, boolean serializableOnly) {
    this.type = type;
    List<Field> all = new ArrayList<>();
    List<Field> unmanaged = new ArrayList<>();
    for (Class<?> owner = type;
        owner != null
            && owner != top
            && (!serializableOnly || Serializable.class.isAssignableFrom(owner));
        owner = owner.getSuperclass()) {
      // Properties reads its entries in a method of its own, which the table replaces.
      boolean methods =
          (top == null || owner != Properties.class) && SerialMethods.hasMethods(owner);
      SerialFields fields = new SerialFields(owner, methods);
      all.addAll(fields.addedFields);
      unmanaged.addAll(methods ? List.of() : fields.addedFields);
      if (methods || fields.count() > 0) {
        levels.add(
            0,
            new Level(
                fields,
                methods ? SerialMethods.find("writeObject", owner) : null,
                methods ? SerialMethods.find("readObject", owner) : null,
                IntStream.range(0, fields.fixedNames.size()).toArray()));
      }
    }
    added = new AddedFields(all);
    loose = new AddedFields(unmanaged);
    looseFields = unmanaged.stream().map(RawField::new).toList();
    String text =
        levels.stream()
            .map(level -> level.name() + ":" + String.join(",", level.fields().fixedNames))
            .collect(Collectors.joining(";"));
    description = text + checkOf(text);
    otherDescription = description;
  }

  /** Returns a level to read each one that the writer described. */
  List<Level> levelsFor(String written) {
    if (written.equals(description)) {
      return levels;
    } else if (!written.equals(otherDescription)) {
      otherLevels = match(written);
      otherDescription = written;
    }
    return otherLevels;
  }

  private List<Level> match(String written) {
    String text = written.substring(0, Math.max(0, written.length() - CHECK_CHARS));
    if (!written.equals(text + checkOf(text))) {
      throw new IllegalArgumentException("the description of a serial form is damaged");
    }
    List<Level> left = new ArrayList<>(levels);
    List<Level> matched = new ArrayList<>();
    for (String part : split(text, ";")) {
      String[] halves = part.split(":", 2);
      List<String> names = split(halves[1], ",");
      Level level =
          left.stream().filter(own -> own.name().equals(halves[0])).findFirst().orElse(null);
      if (halves[0].length() < 2 && (level == null || !level.fields().fixedNames.equals(names))) {
        throw mismatch(written);
      }
      left.remove(level);
      SerialFields fields = level != null ? level.fields() : new SerialFields(Object.class, false);
      int[] slots = names.stream().mapToInt(fields.fixedNames::indexOf).toArray();
      matched.add(new Level(fields, null, level != null ? level.reader() : null, slots));
    }
    if (left.stream().anyMatch(level -> level.name().length() < 2)) {
      throw mismatch(written);
    }
    return matched;
  }

  /**
   * Returns the checksum that ends a description. Without it, a damaged name would pass for a field
   * that only another JDK has.
   */
  static String checkOf(String text) {
    return text.isEmpty()
        ? ""
        : "#" + Integer.toHexString((text.hashCode() & 0xfff) | 0x1000).substring(1);
  }

  private IllegalArgumentException mismatch(String written) {
    return Refusals.otherFields(type, "its serial form was " + written + " and is " + description);
  }

  private static List<String> split(String text, String separator) {
    return text.isEmpty() ? List.of() : Stream.of(text.split(separator, -1)).toList();
  }
}
