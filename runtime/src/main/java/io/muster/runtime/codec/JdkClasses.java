package io.muster.runtime.codec;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.regex.Pattern;

/** What the codec knows about the JDK's classes. */
final class JdkClasses {
  /** Matches the outermost class, so that a class's views, nodes and serial proxy match with it. */
  private static final Pattern COMMON =
      Pattern.compile(
          "java\\.(lang\\.(String(Builder|Buffer)?|Class|StackTraceElement)|math\\.\\w+|time\\.\\w+"
              + "|io\\.File|net\\.URI|util\\.(regex\\.Pattern|UUID|BitSet|Locale|Currency|Date"
              + "|Optional\\w*|Coll(Ser|ections)|AbstractMap|EnumSet|concurrent\\.(locks\\.(ReentrantLock"
              + "|AbstractQueuedSynchronizer)|atomic\\.(Atomic(Integer|Long|Boolean|Reference)"
              + "|\\w+Adder))))(\\$.*)?");

  private JdkClasses() {}

  static boolean contains(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** The JDK counts as closed even when it is opened, so that no flag changes the bytes. */
  static boolean isClosed(Class<?> type) {
    return contains(type)
        || !type.getModule().isOpen(type.getPackageName(), JdkClasses.class.getModule());
  }

  /** Returns whether it is one of the values and collections that travel in every mode. */
  static boolean isCommon(Class<?> type) {
    if (GeneratorSerializer.covers(type)) {
      return true;
    }
    return contains(type)
        && (isContainer(type)
            || Map.Entry.class.isAssignableFrom(type)
            || Path.class.isAssignableFrom(type)
            || Charset.class.isAssignableFrom(type)
            || COMMON.matcher(type.getName()).matches());
  }

  static boolean isContainer(Class<?> type) {
    return type.getName().startsWith("java.util.")
        && (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));
  }
}
