package io.muster.runtime.codec;

import java.io.Externalizable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Describes the fields that a class's bytes follow, so that a reader can check them. Fields that
 * are {@link io.muster.Added} are left out, since each object names its own.
 *
 * <p>A label such as {@code 1x3k9f:countI,nameq} has a hash, which decides, and then each field's
 * name and a letter for its type, which let a refusal name the field. A label of version 1 is a
 * hash alone.
 */
final class FieldLayout {
  private FieldLayout() {}

  /** Returns the text that travels beside the class's name. */
  static String labelOf(Class<?> type) {
    List<Field> fields = fixedFields(type);
    Stream<String> form = Stream.of(SerialMethods.hasOwnForm(type) ? "serial form" : "fields");
    Stream<String> parts = fields.stream().map(field -> typeOf(field) + " " + field.getName());
    return hash(Stream.concat(form, parts))
        + fields.stream().map(FieldLayout::termOf).collect(Collectors.joining(",", ":", ""));
  }

  /** Throws unless this build's class can take the bytes that come with such a label. */
  static void check(Class<?> type, String label) {
    int colon = label.indexOf(':');
    if (!label.equals(colon < 0 ? version1Hash(type) : labelOf(type))) {
      throw Refusals.otherFields(
          type, colon < 0 ? "" : difference(fixedFields(type), label.substring(colon + 1)));
    }
  }

  private static String version1Hash(Class<?> type) {
    Stream<String> parts =
        fixedFields(type).stream().map(field -> field.getType().getName() + " " + field.getName());
    return hash(type.isRecord() ? parts : parts.sorted());
  }

  /** Returns the instance fields of the class and its superclasses, other than the JDK's. */
  static List<Field> fieldsOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> level = type;
        level != null && !JdkClasses.contains(level);
        level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          fields.add(field);
        }
      }
    }
    if (type.isRecord()) {
      List<String> order = Stream.of(type.getRecordComponents()).map(c -> c.getName()).toList();
      fields.sort(Comparator.comparingInt(field -> order.indexOf(field.getName())));
    } else {
      fields.sort(Comparator.comparing(Field::getName));
    }
    return fields;
  }

  /** Returns the name of a field's type without the numbers that javac gives to local classes. */
  static String typeOf(Field field) {
    return NumberedClasses.withoutNumbers(field.getType().getName());
  }

  private static List<Field> fixedFields(Class<?> type) {
    // Such a class writes its fields itself, so no reader could skip one.
    boolean external = Externalizable.class.isAssignableFrom(type) && !type.isRecord();
    List<Field> fields = fieldsOf(type);
    fields.removeIf(
        field ->
            Modifier.isTransient(field.getModifiers())
                || (!external && AddedFields.isAdded(field)));
    return fields;
  }

  private static String termOf(Field field) {
    return field.getName()
        + (field.getType().isPrimitive()
            ? field.getType().descriptorString().charAt(0)
            : (char) ('a' + Math.floorMod(typeOf(field).hashCode(), 26)));
  }

  private static String difference(List<Field> fields, String written) {
    List<String> theirs = new ArrayList<>(List.of(written.split(",", -1)));
    theirs.remove("");
    List<String> changes = new ArrayList<>();
    for (Field field : fields) {
      String name = field.getName();
      if (!theirs.remove(termOf(field))) {
        changes.add(
            theirs.removeIf(term -> term.length() == name.length() + 1 && term.startsWith(name))
                ? name + " had another type"
                : name + " is new and not @Added, or has lost its @Added");
      }
    }
    for (String term : theirs) {
      changes.add(term.substring(0, Math.max(0, term.length() - 1)) + " is gone or is @Added now");
    }
    return changes.isEmpty()
        ? "its serial methods, or the order or a type of its fields, have changed"
        : String.join("; ", changes);
  }

  static String hash(Stream<String> parts) {
    CRC32 hash = new CRC32();
    hash.update(parts.toList().toString().getBytes(StandardCharsets.UTF_8));
    return Long.toString(hash.getValue(), Character.MAX_RADIX);
  }
}
