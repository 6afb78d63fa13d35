package io.muster.runtime.codec;

import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A serializable lambda or method reference without its captures: the parts of its {@link
 * SerializedLambda}, with class names in the JVM's form.
 *
 * @param home the class in which it was written
 * @param role the functional interface
 * @param target the class of the method that it calls
 * @param markers the descriptors of its further interfaces; null in version 1, which omits them
 */
record LambdaForm(
    String home,
    String role,
    String roleMethod,
    String roleDescriptor,
    int kind,
    String target,
    String method,
    String descriptor,
    String instantiatedType,
    @Nullable String markers) {
  private static final Pattern CLASS_IN_DESCRIPTOR = Pattern.compile("L([^;]+);");

  /** Returns null if the lambda is not serializable. */
  static @Nullable SerializedLambda serialize(Object lambda) {
    MethodHandle writeReplace = SerialMethods.find("writeReplace", lambda.getClass());
    return writeReplace == null
        ? null
        : (SerializedLambda) SerialMethods.call(writeReplace, lambda);
  }

  static LambdaForm of(SerializedLambda form, Class<?> lambdaClass) {
    String role = form.getFunctionalInterfaceClass();
    List<String> markers = new ArrayList<>();
    for (Class<?> each : lambdaClass.getInterfaces()) {
      if (each != Serializable.class && !ClassCode.nameOf(each).equals(role)) {
        markers.add(each.descriptorString());
      }
    }
    return new LambdaForm(
        form.getCapturingClass(),
        role,
        form.getFunctionalInterfaceMethodName(),
        form.getFunctionalInterfaceMethodSignature(),
        form.getImplMethodKind(),
        form.getImplClass(),
        form.getImplMethodName(),
        form.getImplMethodSignature(),
        form.getInstantiatedMethodType(),
        String.join("", markers));
  }

  static LambdaForm parse(String text) {
    String[] parts = text.split("\\.", -1);
    if (parts.length != 9 && parts.length != 10) {
      throw new IllegalArgumentException("a lambda's description is damaged");
    }
    // The generated code compares each part with a literal on every call.
    Arrays.setAll(parts, i -> parts[i].intern());
    return new LambdaForm(
        parts[0],
        parts[1],
        parts[2],
        parts[3],
        Integer.parseInt(parts[4]),
        parts[5],
        parts[6],
        parts[7],
        parts[8],
        parts.length == 10 ? parts[9] : null);
  }

  /** No class name, method name or descriptor contains a dot once slashes separate packages. */
  String text() {
    String nine =
        String.join(
            ".",
            home,
            role,
            roleMethod,
            roleDescriptor,
            Integer.toString(kind),
            target,
            method,
            descriptor,
            instantiatedType);
    return markers == null ? nine : nine + "." + markers;
  }

  SerializedLambda with(Class<?> homeClass, Object[] captures) {
    return new SerializedLambda(
        homeClass,
        role,
        roleMethod,
        roleDescriptor,
        kind,
        target,
        method,
        descriptor,
        instantiatedType,
        captures);
  }

  /** Returns whether the forms differ at most in which of two equal bodies they name. */
  boolean runsTheCodeOf(LambdaForm other, Class<?> lambdaClass) {
    if (text().equals(other.text())) {
      return true;
    }
    String body = method + descriptor;
    String otherBody = other.method + other.descriptor;
    Class<?> owner = ClassCode.resolve(target, lambdaClass);
    return withBody(home, otherBody).text().equals(other.text())
        && target.equals(home)
        && owner != null
        && !JdkClasses.contains(owner)
        && ClassCode.of(owner).isNumbered(body)
        && CodeFingerprint.of(owner, body).equals(CodeFingerprint.of(owner, otherBody));
  }

  /** Returns this form as another class would hold it. */
  LambdaForm at(String otherHome) {
    return calling(otherHome, target, method, descriptor);
  }

  /** Returns the form of this lambda with another body, given as a name and a descriptor. */
  LambdaForm withBody(String otherHome, String body) {
    int split = body.indexOf('(');
    return calling(otherHome, otherHome, body.substring(0, split), body.substring(split));
  }

  /** Replaces the name of each class but the home; in the method called, only if {@code all}. */
  LambdaForm renamed(UnaryOperator<String> rename, boolean all) {
    return new LambdaForm(
        home,
        rename.apply(role),
        roleMethod,
        renamed(roleDescriptor, rename),
        kind,
        all ? rename.apply(target) : target,
        method,
        all ? renamed(descriptor, rename) : descriptor,
        renamed(instantiatedType, rename),
        markers == null ? null : renamed(markers, rename));
  }

  /** Returns the names that {@link #renamed} replaces. */
  List<String> classNames(boolean all) {
    List<String> names = new ArrayList<>();
    LambdaForm unused =
        renamed(
            name -> {
              names.add(name);
              return name;
            },
            all);
    return names;
  }

  private static String renamed(String descriptors, UnaryOperator<String> rename) {
    return CLASS_IN_DESCRIPTOR
        .matcher(descriptors)
        .replaceAll(found -> Matcher.quoteReplacement("L" + rename.apply(found.group(1)) + ";"));
  }

  private LambdaForm calling(String from, String owner, String name, String type) {
    return new LambdaForm(
        from, role, roleMethod, roleDescriptor, kind, owner, name, type, instantiatedType, markers);
  }
}
