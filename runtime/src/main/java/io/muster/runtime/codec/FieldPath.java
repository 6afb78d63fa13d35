package io.muster.runtime.codec;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Names the way from a value to one of its objects, as in {@code State.workers[2].thread}. */
@SuppressWarnings("ReferenceEquality") // A step is found by identity.
final class FieldPath {
  private static final int MAX_STEPS = 32;

  private FieldPath() {}

  static String describe(List<Object> path) {
    List<String> steps = new ArrayList<>();
    Object holder = path.get(0);
    for (Object next : path.subList(1, path.size())) {
      String step = step(holder, next);
      // What has no name and is the JDK's is the inside of a collection, or its serial proxy.
      if (step != null || !JdkClasses.contains(next.getClass())) {
        steps.add(step != null ? step : " > " + nameOf(next));
        holder = next;
      }
    }
    if (steps.size() > MAX_STEPS) {
      steps.subList(MAX_STEPS / 2, steps.size() - MAX_STEPS / 2).clear();
      steps.add(MAX_STEPS / 2, " ... ");
    }
    Object last = path.get(path.size() - 1);
    return nameOf(path.get(0))
        + String.join("", steps)
        + (holder == last ? "" : " > " + nameOf(last));
  }

  private static @Nullable String step(Object holder, Object next) {
    for (Class<?> type = holder.getClass();
        !type.isArray() && !JdkClasses.contains(type);
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())
            && field.trySetAccessible()
            && SerialFields.get(field, holder) == next) {
          return type.isHidden() ? " > captured " + nameOf(next) : "." + field.getName();
        }
      }
    }
    if (holder instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        Object key = entry.getKey();
        if (key == next) {
          return "[a key]";
        } else if (entry.getValue() == next) {
          boolean plain = key instanceof String || key instanceof Number || key instanceof Enum;
          return plain ? "[%.40s]".formatted(key) : "[a value]";
        }
      }
    }
    Object[] elements =
        holder instanceof Object[] array
            ? array
            : holder instanceof Collection<?> all ? all.toArray() : new Object[0];
    for (int i = 0; i < elements.length; i++) {
      if (elements[i] == next) {
        return "[" + i + "]";
      }
    }
    return null;
  }

  private static String nameOf(Object object) {
    Class<?> type = object.getClass();
    return type.isHidden()
        ? "lambda"
        : type.isAnonymousClass() ? type.getName() : type.getSimpleName();
  }
}
