package io.muster.bootstrap.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.bootstrap.cache.CacheKey;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.SourceVersion;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;
import org.jspecify.annotations.Nullable;

/**
 * Shows the compiler the source files around a program's main file, and notes what it has looked
 * at. The classes stay valid for as long as all of that reads the same.
 *
 * <p>The main file's own package is in its folder. If that folder's path ends in the package's
 * name, the other packages are where their names say, as for {@code java FILE.java} from JDK 22 on.
 */
final class SourceTree extends ForwardingJavaFileManager<JavaFileManager> {
  private static final String SUFFIX = JavaFileObject.Kind.SOURCE.extension;

  /** A file's package declaration, after any comments. */
  private static final Pattern PACKAGE =
      Pattern.compile("(?:\\s++|//[^\\n]*+|(?s:/\\*.*?\\*/))*+package\\s+([^;\\s]+)\\s*;");

  private final Source main;
  private final String mainPackage;
  private final Path folder;
  private final Map<Path, String> seen = new TreeMap<>();
  private final Set<String> mainClasses = new HashSet<>();

  /** {@code name} is what the user called the file, which holds {@code text}. */
  SourceTree(JavaFileManager classes, String name, Path file, String text) {
    super(classes);
    Matcher declaration = PACKAGE.matcher(text);
    mainPackage = declaration.lookingAt() ? declaration.group(1) : "";
    folder = Objects.requireNonNull(file.getParent());
    main = new Source(name, file, "", text);
  }

  JavaFileObject main() {
    return main;
  }

  /** Returns the binary names of the classes that were compiled from the main file. */
  Set<String> mainClasses() {
    return mainClasses;
  }

  /** Returns the {@link #fingerprint} that each other file and folder had when it was used. */
  Map<Path, String> seen() {
    return seen;
  }

  /** Returns a hash of a file's text, or of the names of the source files in a folder. */
  static String fingerprint(Path path) throws IOException {
    return hash(Files.isRegularFile(path) ? read(path) : String.join("/", namesIn(path)));
  }

  private static String hash(String text) {
    return new CacheKey().text(text).name();
  }

  static String read(Path file) throws IOException {
    String text = UTF_8.decode(ByteBuffer.wrap(Files.readAllBytes(file))).toString();
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  /** Leaves out what no class can be named after, such as {@code module-info.java}. */
  private static List<String> namesIn(Path folder) {
    File[] files =
        folder.toFile().listFiles(file -> file.getName().endsWith(SUFFIX) && file.isFile());
    return Arrays.stream(files == null ? new File[0] : files)
        .map(file -> file.getName().substring(0, file.getName().length() - SUFFIX.length()))
        .filter(SourceVersion::isIdentifier)
        .sorted()
        .toList();
  }

  private @Nullable Path folderOf(String packageName) {
    if (packageName.equals(mainPackage)) {
      return folder;
    }
    Path root = folder;
    List<String> parts = mainPackage.isEmpty() ? List.of() : List.of(mainPackage.split("\\.", -1));
    for (int i = parts.size() - 1; i >= 0; i--) {
      if (root == null || !root.endsWith(parts.get(i))) {
        return null;
      }
      root = root.getParent();
    }
    return root == null ? null : root.resolve(packageName.replace('.', File.separatorChar));
  }

  @Override
  public boolean hasLocation(Location location) {
    return location == StandardLocation.SOURCE_PATH || super.hasLocation(location);
  }

  @Override
  public Iterable<JavaFileObject> list(
      Location location, String packageName, Set<JavaFileObject.Kind> kinds, boolean recurse)
      throws IOException {
    if (location != StandardLocation.SOURCE_PATH) {
      return super.list(location, packageName, kinds, recurse);
    }
    List<JavaFileObject> sources = new ArrayList<>();
    Path there = folderOf(packageName);
    if (there != null && !Files.isRegularFile(there)) {
      List<String> names = namesIn(there);
      seen.put(there, hash(String.join("/", names)));
      for (String name : names) {
        Path file = there.resolve(name + SUFFIX);
        String shown = Path.of(main.name).resolveSibling(folder.relativize(file)).toString();
        if (!file.equals(main.file)) {
          sources.add(
              new Source(
                  shown, file, packageName.isEmpty() ? name : packageName + "." + name, null));
        }
      }
    }
    return sources;
  }

  @Override
  public String inferBinaryName(Location location, JavaFileObject file) {
    return file instanceof Source source
        ? source.binaryName
        : super.inferBinaryName(location, file);
  }

  @Override
  public JavaFileObject getJavaFileForOutput(
      Location location, String className, JavaFileObject.Kind kind, FileObject sibling)
      throws IOException {
    if (main.equals(sibling)) {
      mainClasses.add(className);
    }
    return super.getJavaFileForOutput(location, className, kind, sibling);
  }

  private final class Source extends SimpleJavaFileObject {
    private final String name;
    private final Path file;

    /** Empty for the main file, whose name need not be that of its public class. */
    private final String binaryName;

    private @Nullable String text;

    Source(String name, Path file, String binaryName, @Nullable String text) {
      super(file.toUri(), Kind.SOURCE);
      this.name = name;
      this.file = file;
      this.binaryName = binaryName;
      this.text = text;
    }

    @Override
    public String getName() {
      return name;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) throws IOException {
      if (text == null) {
        text = read(file);
        seen.put(file, hash(text));
      }
      return text;
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return binaryName.isEmpty()
          ? kind == Kind.SOURCE && !simpleName.endsWith("-info")
          : file.endsWith(simpleName + kind.extension);
    }
  }
}
