import java.io.File;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Fails unless Muster's package {@code mpi} has the public members of MPJ Express's, with the same
 * descriptors, checked exceptions and numbers. Arguments: the two class paths, MPJ Express's first.
 */
public class SameSignatures {
  private static final String CLASSES =
      "MPI Comm Intracomm Intercomm Cartcomm Graphcomm CartParms GraphParms ShiftParms Group Datatype"
          + " Op User_function Request Prequest Status Errhandler MPIException";

  /** Members that expose MPJ Express's devices, which Muster does not have. */
  private static final String LEFT_OUT =
      ".*(mpjdev\\.(Comm|Group|Request|Status)|Status (type|srcID)|Group code)\\b.*";

  public static void main(String[] args) throws Exception {
    Set<String> theirs = members(args[0]);
    Set<String> ours = members(args[1]);
    theirs.removeIf(member -> member.matches(LEFT_OUT));
    theirs.stream().filter(member -> !ours.contains(member)).forEach(m -> System.out.println("missing: " + m));
    ours.stream().filter(member -> !theirs.contains(member)).forEach(m -> System.out.println("extra: " + m));
    System.out.println(theirs.size() + " members compared");
    System.exit(theirs.equals(ours) ? 0 : 1);
  }

  private static Set<String> members(String classPath) throws Exception {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator)) {
      urls.add(new File(entry).toURI().toURL());
    }
    Set<String> members = new TreeSet<>();
    try (URLClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]))) {
      for (String name : CLASSES.split(" ")) {
        Class<?> type = loader.loadClass("mpi." + name);
        Class<?> parent = type.getSuperclass();
        members.add(type.toGenericString() + (parent.getPackageName().equals("mpi") ? " extends " + parent : ""));
        for (Constructor<?> constructor : type.getConstructors()) {
          members.add(constructor.toString());
        }
        for (Field field : type.getFields()) {
          boolean isNumber = Modifier.isStatic(field.getModifiers()) && field.getType().isPrimitive();
          members.add(
              "%s %s: %s %s%s"
                  .formatted(
                      name,
                      field.getName(),
                      Modifier.toString(field.getModifiers()),
                      field.getType(),
                      isNumber ? " = " + field.get(null) : ""));
        }
        for (Method method : type.getMethods()) {
          if (!method.getDeclaringClass().getName().matches("(java|io\\.muster)\\..*")) {
            members.add(
                "%s %s%s: %s %s throws %s"
                    .formatted(
                        name,
                        method.getName(),
                        Arrays.toString(method.getParameterTypes()),
                        Modifier.toString(method.getModifiers() & ~Modifier.SYNCHRONIZED),
                        method.getReturnType(),
                        Arrays.toString(method.getExceptionTypes())));
          }
        }
      }
    }
    return members;
  }
}
