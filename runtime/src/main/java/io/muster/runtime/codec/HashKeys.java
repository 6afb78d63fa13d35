package io.muster.runtime.codec;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells whether the copy of a key will have its hash code, on which a table's order depends. */
final class HashKeys {
  private static final Pattern JDK_VALUES =
      Pattern.compile(
          "java\\.(lang\\.(String|Boolean|Byte|Character|Short|Integer|Long|Float|Double)"
              + "|math\\.Big\\w+|util\\.UUID|time\\.(Instant|Duration|Local\\w+))");

  private static final int MAX_LEVELS = 3;

  private static final ClassValue<Boolean> STABLE =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return isStable(type, MAX_LEVELS);
        }
      };

  private HashKeys() {}

  /** Returns whether every key's class has nothing but numbers and text to hash. */
  static boolean areStable(List<@Nullable Object> keys) {
    Class<?> last = null;
    for (Object key : keys) {
      if (key != null && key.getClass() != last) {
        last = key.getClass();
        if (!STABLE.get(last)) {
          return false;
        }
      }
    }
    return true;
  }

  static int checksum(List<@Nullable Object> keys) {
    int sum = 0;
    for (Object key : keys) {
      sum = 1_000_003 * sum + Objects.hashCode(key);
    }
    return sum;
  }

  static boolean hasIdentityHash(Class<?> type) {
    try {
      return type.getMethod("hashCode").getDeclaringClass() == Object.class;
    } catch (NoSuchMethodException isAnInterface) {
      return true;
    }
  }

  private static boolean isStable(Class<?> type, int levels) {
    if (type.isPrimitive() || JDK_VALUES.matcher(type.getName()).matches()) {
      return true;
    } else if (levels == 0 || type.isEnum() || JdkClasses.contains(type) || hasIdentityHash(type)) {
      return false;
    }
    for (Field field : FieldLayout.fieldsOf(type)) {
      if (!Modifier.isTransient(field.getModifiers()) && !isStable(field.getType(), levels - 1)) {
        return false;
      }
    }
    return true;
  }
}
