package io.muster.runtime.codec;

import java.lang.invoke.LambdaConversionException;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Links a method reference as the JVM would have at its place in the source. {@link LambdaFactory}
 * calls this only after the home has shown that it declares a reference to the same method.
 */
final class TwinReference {
  /** Each link defines a class that lives as long as the home, so each form is linked only once. */
  private static final ClassValue<Map<String, MethodHandle>> LINKED =
      new ClassValue<>() {
        @Override
        protected Map<String, MethodHandle> computeValue(Class<?> home) {
          return new ConcurrentHashMap<>();
        }
      };

  private TwinReference() {}

  /** Returns a handle that takes the captures and gives the reference. */
  static MethodHandle link(Class<?> home, LambdaForm form, int captures) {
    return LINKED
        .get(home)
        .computeIfAbsent(
            form.text() + captures,
            key -> {
              try {
                return link(lookupIn(home), form, captures);
              } catch (ReflectiveOperationException | LambdaConversionException e) {
                throw new IllegalArgumentException(
                    ("%s refers to %.200s at several types, and this one cannot be rebuilt (%s)."
                            + " Write it as a lambda.")
                        .formatted(home.getName(), form.method(), e.getMessage()),
                    e);
              }
            });
  }

  private static MethodHandle link(Lookup home, LambdaForm form, int captures)
      throws ReflectiveOperationException, LambdaConversionException {
    ClassLoader loader = home.lookupClass().getClassLoader();
    Class<?> role = Class.forName(form.role().replace('/', '.'), false, loader);
    MethodType erased = MethodType.fromMethodDescriptorString(form.roleDescriptor(), loader);
    List<Class<?>> markers =
        MethodType.fromMethodDescriptorString(
                "(" + Objects.requireNonNullElse(form.markers(), "") + ")V", loader)
            .parameterList();
    Set<MethodType> bridges = new LinkedHashSet<>();
    addAbstractTypes(role, form.roleMethod(), bridges);
    markers.forEach(marker -> addAbstractTypes(marker, form.roleMethod(), bridges));
    bridges.remove(erased);
    MethodHandle target = targetOf(home, form);

    List<Object> arguments = new ArrayList<>();
    arguments.add(erased);
    arguments.add(target);
    arguments.add(MethodType.fromMethodDescriptorString(form.instantiatedType(), loader));
    arguments.add(
        LambdaMetafactory.FLAG_SERIALIZABLE
            | LambdaMetafactory.FLAG_MARKERS
            | LambdaMetafactory.FLAG_BRIDGES);
    arguments.add(markers.size());
    arguments.addAll(markers);
    arguments.add(bridges.size());
    arguments.addAll(bridges);
    MethodType factory =
        MethodType.methodType(role, target.type().parameterList().subList(0, captures));
    return LambdaMetafactory.altMetafactory(home, form.roleMethod(), factory, arguments.toArray())
        .getTarget();
  }

  private static void addAbstractTypes(Class<?> role, String name, Set<MethodType> types) {
    for (Method method : role.getMethods()) {
      if (method.getName().equals(name) && Modifier.isAbstract(method.getModifiers())) {
        types.add(MethodType.methodType(method.getReturnType(), method.getParameterTypes()));
      }
    }
  }

  private static MethodHandle targetOf(Lookup home, LambdaForm form)
      throws ReflectiveOperationException {
    ClassLoader loader = home.lookupClass().getClassLoader();
    Class<?> owner = Class.forName(form.target().replace('/', '.'), false, loader);
    MethodType type = MethodType.fromMethodDescriptorString(form.descriptor(), loader);
    return switch (form.kind()) {
      case MethodHandleInfo.REF_invokeStatic -> home.findStatic(owner, form.method(), type);
      case MethodHandleInfo.REF_newInvokeSpecial -> home.findConstructor(owner, type);
      case MethodHandleInfo.REF_invokeSpecial ->
          home.findSpecial(owner, form.method(), type, home.lookupClass());
      default -> home.findVirtual(owner, form.method(), type);
    };
  }

  /** The JVM links lambdas only for a lookup that comes from the home's own module. */
  private static Lookup lookupIn(Class<?> home) throws ReflectiveOperationException {
    TwinReference.class.getModule().addReads(home.getModule());
    Lookup lookup = MethodHandles.privateLookupIn(home, MethodHandles.lookup());
    return lookup.hasFullPrivilegeAccess()
        ? lookup
        : MethodHandles.privateLookupIn(home, ModuleLookup.beside(lookup));
  }
}
