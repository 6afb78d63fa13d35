package io.muster.test.release;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a type as lines of text, such that a change which breaks its users makes a line vanish.
 * What may be added, such as a supertype or leave to pass null, has a line of its own. What may
 * not, such as a checked exception, is part of a line. Members are listed under every type that
 * inherits them, so they may move to a supertype.
 */
final class ApiSurface {
  private final Class<?> type;
  private final Set<String> lines = new TreeSet<>();

  private ApiSurface(Class<?> type) {
    this.type = type;
  }

  /** Returns the lines of a type and its nested types, or none if users cannot see it. */
  static Set<String> of(Class<?> type) throws IllegalAccessException {
    ApiSurface surface = new ApiSurface(type);
    if (isVisible(type.getModifiers())) {
      surface.addType();
      surface.addSupertypesOf(type);
      surface.addMembers();
      for (Class<?> nested : type.getDeclaredClasses()) {
        surface.lines.addAll(of(nested));
      }
    }
    return surface.lines;
  }

  private void addType() {
    String kind = type.isInterface() ? "interface" : "class";
    add(modifiers(type.getModifiers()) + kind + variables(type.getTypeParameters()));
    if (isExtensible()) {
      add("can be extended");
    }
    if (type.isRecord()) {
      add("record(" + list(type.getRecordComponents(), each -> each.getName()) + ")");
    }
    if (type.isAnnotationPresent(FunctionalInterface.class)) {
      add("is functional");
    }
    if (type.isAnnotationPresent(FunctionalInterface.class)
        || (!type.isInterface() && isExtensible())) {
      add(
          members()
              .filter(member -> Modifier.isAbstract(member.getModifiers()))
              .map(member -> call((Method) member))
              .sorted()
              .collect(joining(", ", "subtypes must implement [", "]")));
    }
  }

  private void addSupertypesOf(Class<?> subtype) {
    List<Type> parents = new ArrayList<>(List.of(subtype.getGenericInterfaces()));
    List<Class<?>> classes = new ArrayList<>(List.of(subtype.getInterfaces()));
    if (subtype.getSuperclass() != null && subtype.getSuperclass() != Object.class) {
      parents.add(subtype.getGenericSuperclass());
      classes.add(subtype.getSuperclass());
    }
    for (int i = 0; i < parents.size(); i++) {
      if (isVisible(classes.get(i).getModifiers())) {
        add("is a " + parents.get(i).getTypeName());
      }
      addSupertypesOf(classes.get(i));
    }
  }

  private Stream<Member> members() {
    List<Member> all = new ArrayList<>(List.of(type.getMethods()));
    all.addAll(List.of(type.getFields()));
    all.addAll(List.of(type.getDeclaredConstructors()));
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      Stream.<Member>concat(
              Stream.of(owner.getDeclaredMethods()), Stream.of(owner.getDeclaredFields()))
          .filter(member -> Modifier.isProtected(member.getModifiers()))
          .forEach(all::add);
    }
    return all.stream().filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic());
  }

  private void addMembers() throws IllegalAccessException {
    for (Member member : members().toList()) {
      // The JDK's own members differ between its versions, and come with the supertypes.
      if (!member.getDeclaringClass().getName().startsWith("io.muster.")) {
        continue;
      }
      if (member instanceof Field field) {
        addField(field);
      } else {
        addCall((Executable) member);
      }
    }
  }

  private void addField(Field field) throws IllegalAccessException {
    int flags = field.getModifiers();
    String line =
        "%s: %s%s".formatted(field.getName(), modifiers(flags), result(field.getAnnotatedType()));
    if (!Modifier.isFinal(flags)) {
      line += ", assignable";
    } else if (Modifier.isStatic(flags)
        && (field.getType().isPrimitive() || field.getType() == String.class)) {
      // The compiler copies such a value into the user's class.

      line += " = " + field.get(null);
    }
    add(line);
  }

  private void addCall(Executable executable) {
    int flags = executable.getModifiers();
    String call = call(executable);
    String variables = variables(executable.getTypeParameters());
    String result =
        executable instanceof Method
            ? result(executable.getAnnotatedReturnType())
            : Modifier.isAbstract(type.getModifiers()) ? "for subclasses" : "constructor";
    add("%s: %s%s %s%s".formatted(call, modifiers(flags), variables, result, thrown(executable)));
    if (executable instanceof Method
        && !type.isInterface()
        && isExtensible()
        && (flags & (Modifier.FINAL | Modifier.STATIC)) == 0) {
      add(call + " can be overridden");
    }
    AnnotatedType[] parameters = executable.getAnnotatedParameterTypes();
    for (int i = 0; i < parameters.length; i++) {
      if (parameters[i].isAnnotationPresent(Nullable.class)) {
        add(call + " takes null as argument " + (i + 1));
      }
    }
  }

  private static String call(Executable executable) {
    String parameters = list(executable.getGenericParameterTypes(), Type::getTypeName);
    return "%s(%s)"
        .formatted(
            executable instanceof Constructor<?> ? "new" : executable.getName(),
            executable.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters);
  }

  /** Losing a checked exception breaks a {@code catch}, just as gaining one breaks a call. */
  private static String thrown(Executable executable) {
    String checked =
        Stream.of(executable.getGenericExceptionTypes())
            .filter(thrown -> !isUnchecked(thrown))
            .map(Type::getTypeName)
            .sorted()
            .collect(joining(", "));
    return checked.isEmpty() ? "" : " throws " + checked;
  }

  private static boolean isUnchecked(Type thrown) {
    return thrown instanceof Class<?> raw
        && (RuntimeException.class.isAssignableFrom(raw) || Error.class.isAssignableFrom(raw));
  }

  private static String result(AnnotatedType result) {
    return (result.isAnnotationPresent(Nullable.class) ? "@Nullable " : "")
        + result.getType().getTypeName();
  }

  private static String variables(TypeVariable<?>[] variables) {
    return variables.length == 0 ? "" : "<" + list(variables, ApiSurface::bounded) + ">";
  }

  private static String bounded(TypeVariable<?> variable) {
    String bounds = Stream.of(variable.getBounds()).map(Type::getTypeName).collect(joining(" & "));
    return variable.getName() + (bounds.equals("java.lang.Object") ? "" : " extends " + bounds);
  }

  private static String modifiers(int flags) {
    return Modifier.toString(flags & (Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC))
        + " ";
  }

  private static <T> String list(T[] items, Function<T, String> name) {
    return Stream.of(items).map(name).collect(joining(", "));
  }

  private static boolean isVisible(int flags) {
    return Modifier.isPublic(flags) || Modifier.isProtected(flags);
  }

  private boolean isExtensible() {
    return !Modifier.isFinal(type.getModifiers()) && !type.isSealed();
  }

  /** Leaves out the package of the API itself, for shorter lines. */
  private void add(String fact) {
    lines.add(
        (type.getName() + " " + fact)
            .replaceAll("\\bio\\.muster\\.(?=[A-Z])", "")
            .replace("  ", " "));
  }
}
