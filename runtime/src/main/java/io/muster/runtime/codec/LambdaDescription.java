package io.muster.runtime.codec;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The text that stands for a lambda in a value, and the search for that lambda in the reader's
 * build.
 *
 * <p>The first line is the {@link LambdaForm}. It is all that the same build needs, and all that
 * any build needs for the JDK's lambdas, or for a method reference that involves no numbered class.
 * Otherwise a second line holds the lambda's {@link CodeId}, and each further line a {@linkplain
 * ClassNames#referenceTo reference} to a numbered class among the form's types.
 */
final class LambdaDescription {
  private final LambdaForm form;
  private final @Nullable CodeId code;

  /** The lambdas of this build that may be the one described, the likeliest first. */
  private final List<LambdaFactory> candidates = new ArrayList<>();

  static String of(ValueKryo kryo, LambdaForm form, Class<?> home) {
    String text = form.text();
    if (!kryo.names.identifiesCode || JdkClasses.contains(home)) {
      return text;
    }
    String method = form.method() + form.descriptor();
    boolean hasBody =
        form.target().equals(form.home())
            && form.method().contains("$")
            && ClassCode.of(home).isNumbered(method);
    Set<String> references = new LinkedHashSet<>();
    for (String name : form.classNames(!hasBody)) {
      Class<?> type = NumberedClasses.hasNumber(name) ? ClassCode.resolve(name, home) : null;
      if (type != null && NumberedClasses.contains(type)) {
        references.add(kryo.names.referenceTo(type));
      }
    }
    if (!hasBody && references.isEmpty() && !NumberedClasses.contains(home)) {
      return text;
    }
    List<String> lines = new ArrayList<>();
    lines.add(text);
    lines.add(CodeId.ofLambda(kryo.codec, home, hasBody ? method : "").text());
    lines.addAll(references);
    return String.join("\n", lines);
  }

  LambdaDescription(ValueKryo kryo, String text) {
    String[] lines = text.split("\n", -1);
    LambdaForm written = LambdaForm.parse(lines[0]);
    if (lines.length == 1) {
      form = written;
      code = null;
      candidates.add(
          new LambdaFactory(kryo.names.getTypeByName(form.home().replace('/', '.')), form));
      return;
    }
    code = CodeId.parse(lines[1]);
    Map<String, String> renamed = new HashMap<>();
    for (int i = 2; i < lines.length; i++) {
      renamed.put(
          lines[i].split("/", 2)[0].replace('.', '/'),
          ClassCode.nameOf(kryo.names.getTypeByName(lines[i])));
    }
    form =
        renamed.isEmpty()
            ? written
            : written.renamed(
                name -> renamed.getOrDefault(name, name), code.fingerprint().isEmpty());
    search(kryo.names.getTypeByName(code.scope()), code);
  }

  /**
   * Returns the lambda with these captures. Of several with equal code, it takes the first that has
   * the same interface and accepts the captures.
   */
  Object create(Object[] captures) {
    for (LambdaFactory candidate : candidates) {
      Object lambda = candidate.create(captures);
      if (lambda != null) {
        return lambda;
      }
    }
    if (code != null) {
      throw code.refusal(
          code.fingerprint().isEmpty()
              ? "the reference to " + form.method()
              : "the lambda " + form.method());
    }
    throw new IllegalArgumentException(
        "%s has no lambda %.200s here. Give every JVM the same build."
            .formatted(form.home().replace('/', '.'), form.method()));
  }

  private void search(Class<?> scope, CodeId id) {
    String body = form.method() + form.descriptor();
    boolean hasBody = !id.fingerprint().isEmpty();
    if (hasBody && ClassCode.nameOf(scope).equals(form.home()) && id.isBody(scope, body)) {
      candidates.add(new LambdaFactory(scope, form));
      return;
    }
    Set<Class<?>> homes = new LinkedHashSet<>();
    homes.add(scope);
    homes.addAll(NumberedClasses.within(scope));
    // A scope whose file cannot be read lists no classes.
    Class<?> namesake = ClassCode.of(scope).opaque ? ClassCode.resolve(form.home(), scope) : null;
    if (namesake != null) {
      homes.add(namesake);
    }
    for (Class<?> home : homes) {
      String name = ClassCode.nameOf(home);
      if (!hasBody) {
        candidates.add(new LambdaFactory(home, form.at(name)));
        continue;
      }
      ClassCode file = ClassCode.of(home);
      for (String method : file.opaque ? Set.of(body) : file.methods.keySet()) {
        if (id.isBody(home, method)) {
          candidates.add(new LambdaFactory(home, form.withBody(name, method)));
        }
      }
    }
  }
}
