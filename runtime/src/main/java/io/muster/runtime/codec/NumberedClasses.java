package io.muster.runtime.codec;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A class is <i>numbered</i> if the compiler put a counter in its name: an anonymous class, a local
 * class, or a member of one. Its <i>scope</i> is the nearest class around it that is not numbered.
 * The JDK's classes never count as numbered, since their code changes from one JDK to the next
 * while their serial forms stay.
 */
final class NumberedClasses {
  private static final Pattern NUMBER = Pattern.compile("(?<=\\$)\\d+");

  private NumberedClasses() {}

  /** Returns whether a class of this name can be numbered. */
  static boolean hasNumber(String name) {
    for (int at = name.indexOf('$'); at >= 0; at = name.indexOf('$', at + 1)) {
      if (at + 1 < name.length() && Character.isDigit(name.charAt(at + 1))) {
        return true;
      }
    }
    return false;
  }

  static String withoutNumbers(String name) {
    return hasNumber(name) ? NUMBER.matcher(name).replaceAll("") : name;
  }

  static boolean contains(Class<?> type) {
    if (!hasNumber(type.getName()) || JdkClasses.contains(type)) {
      return false;
    }
    Class<?> outer = type.getEnclosingClass();
    return outer != null && (!type.isMemberClass() || contains(outer));
  }

  /** Returns the type itself, unless it is an array. */
  static Class<?> elementOf(Class<?> type) {
    return type.isArray() ? elementOf(type.getComponentType()) : type;
  }

  /** Returns the class itself, unless it is numbered. */
  static Class<?> scopeOf(Class<?> type) {
    return contains(type) ? scopeOf(type.getEnclosingClass()) : type;
  }

  /** Returns the numbered classes of a scope, in the order of their numbers. */
  static List<Class<?>> within(Class<?> scope) {
    List<Class<?>> found = new ArrayList<>(List.of(scope));
    for (int i = 0; i < found.size(); i++) {
      for (String name : ClassCode.of(found.get(i)).nested) {
        Class<?> type = ClassCode.resolve(name, scope);
        if (type != null && !found.contains(type) && scopeOf(type) == scope) {
          found.add(type);
        }
      }
    }
    found.remove(scope);
    found.sort(Comparator.comparing(NumberedClasses::paddedName));
    return found;
  }

  /**
   * Returns the field that is initialized with an anonymous class, or else the method around it.
   */
  static String placeOf(Class<?> type) {
    String method = ClassCode.of(type).enclosingMethod;
    return type.isAnonymousClass()
        ? ClassCode.of(Objects.requireNonNull(type.getEnclosingClass()))
            .fieldOfInstance
            .getOrDefault(ClassCode.nameOf(type), method)
        : method;
  }

  /**
   * Returns whether another class with equal code could not stand in for this one, because code can
   * name it, it has static state, or it is the body of an enum's constant.
   */
  static boolean isDistinct(Class<?> type) {
    return !type.isAnonymousClass()
        || Enum.class.isAssignableFrom(type)
        || ClassCode.of(type).hasStaticState;
  }

  private static String paddedName(Class<?> type) {
    return NUMBER
        .matcher(type.getName())
        .replaceAll(number -> "0".repeat(Math.max(0, 9 - number.group().length())) + "$0");
  }
}
