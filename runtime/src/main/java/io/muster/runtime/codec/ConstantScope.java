package io.muster.runtime.codec;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code static final} fields whose values an object may be or may hold. They are those of its
 * class and supertypes, those of the classes nested with it, and those that the code of any of
 * these uses. Finding and reading them initializes no class, except that reading a record's field
 * initializes that record.
 */
final class ConstantScope {
  private static final ClassValue<List<Field>> SCOPES =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return compute(type);
        }
      };

  private static final ClassValue<List<Field>> DECLARED_OR_USED =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return declaredOrUsed(type);
        }
      };

  private ConstantScope() {}

  static List<Field> of(Class<?> type) {
    return SCOPES.get(type);
  }

  /** Returns the first field in a class's scope that is one of these. */
  static @Nullable Field first(Class<?> type, List<Field> fields) {
    for (Field field : of(type)) {
      if (fields.contains(field)) {
        return field;
      }
    }
    return null;
  }

  /** Returns the constant that a class declares by this name, if it is open to reading. */
  static @Nullable Field find(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      return isConstant(field) ? field : null;
    } catch (NoSuchFieldException | LinkageError absent) {
      return null;
    }
  }

  /** Returns null if the field's class has not set it yet. */
  static @Nullable Object peek(Field field) {
    if (!field.getDeclaringClass().isRecord()) {
      return RawField.peek(field);
    }
    // Unsafe refuses a record's fields.
    try {
      return SerialFields.get(field, null);
    } catch (LinkageError failedToInitialize) {
      return null;
    }
  }

  private static List<Field> compute(Class<?> type) {
    if (type.isArray() || (type.isHidden() && !SerialFields.hasState(type))) {
      return List.of();
    }
    Set<Class<?>> near = new LinkedHashSet<>();
    addWithSupertypes(type, near);
    if (!JdkClasses.contains(type)) {
      List<Class<?>> nest = new ArrayList<>(List.of(type.getNestMembers()));
      nest.sort(Comparator.comparing(Class::getName));
      near.addAll(nest);
    }
    Set<Field> fields = new LinkedHashSet<>();
    for (Class<?> owner : near) {
      if (!owner.isHidden() && (owner == type || !JdkClasses.contains(owner))) {
        fields.addAll(DECLARED_OR_USED.get(owner));
      }
    }
    // Reading a record's field would initialize the record. So keep only the fields of the type
    // itself, which is in use, and of the class around it, which most likely is.
    fields.removeIf(
        field ->
            field.getDeclaringClass().isRecord()
                && field.getDeclaringClass() != type
                && field.getDeclaringClass() != type.getNestHost());
    return List.copyOf(fields);
  }

  private static void addWithSupertypes(@Nullable Class<?> type, Set<Class<?>> found) {
    if (type != null && found.add(type)) {
      addWithSupertypes(type.getSuperclass(), found);
      for (Class<?> role : type.getInterfaces()) {
        addWithSupertypes(role, found);
      }
    }
  }

  private static List<Field> declaredOrUsed(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    try {
      for (Field field : type.getDeclaredFields()) {
        if (isConstant(field)) {
          fields.add(field);
        }
      }
    } catch (LinkageError typeOfAFieldIsMissing) {
      return List.of();
    }
    fields.sort(Comparator.comparing(Field::getName));
    RawClassFile file = JdkClasses.contains(type) ? null : RawClassFile.of(type);
    for (RawClassFile.Ref used : file == null ? List.<RawClassFile.Ref>of() : file.fieldsUsed()) {
      if (used.descriptor().length() > 1) {
        try {
          Field field =
              find(
                  Class.forName(used.owner().replace('/', '.'), false, type.getClassLoader()),
                  used.name());
          if (field != null) {
            fields.add(field);
          }
        } catch (ClassNotFoundException | LinkageError optionalDependency) {
          // No object can have come from a class that is missing.
        }
      }
    }
    return fields;
  }

  private static boolean isConstant(Field field) {
    int required = Modifier.STATIC | Modifier.FINAL;
    return (field.getModifiers() & required) == required
        && !field.getType().isPrimitive()
        && !field.getType().isEnum()
        && !field.isSynthetic()
        && (Modifier.isPublic(field.getModifiers())
            || !JdkClasses.isClosed(field.getDeclaringClass()))
        && field.trySetAccessible();
  }
}
