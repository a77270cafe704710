import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.*;
import javax.lang.model.SourceVersion;
import javax.tools.*;

/**
 * Compiles the files that its arguments name, and says which classes java would start. See driver.go.
 * The first argument is the folder for the classes. It must compile on Java 8.
 */
public final class Driver {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);
    /** From Java 25 on, main need not be public or static, or have arguments. */
    private static final boolean STARTS_ANY_MAIN = SourceVersion.latest().ordinal() >= 25;
    private static PrintStream out;

    /** A source may have any name, whatever its public class is called. */
    private static final class Source extends SimpleJavaFileObject {
        final int index;
        final Path path;

        Source(int index, String path) {
            // Java 25 names a class that is not declared after its file.
            super(URI.create("source:///" + index + "/Main$" + index + ".java"), Kind.SOURCE);
            this.index = index;
            this.path = Paths.get(path);
        }

        @Override public boolean isNameCompatible(String name, Kind kind) {
            return kind == Kind.SOURCE && !name.endsWith("-info");
        }

        /** Bytes that are not UTF-8 are replaced, so that a comment in another encoding does no harm. */
        @Override public CharSequence getCharContent(boolean ignoreErrors) throws IOException {
            return new String(Files.readAllBytes(path), StandardCharsets.UTF_8);
        }

        /** Counts how many of this source's folders another one is in too. */
        int sharedFolders(Source other) {
            int shared = 0;
            int most = Math.min(path.getNameCount(), other.path.getNameCount()) - 1;
            while (shared < most && path.getName(shared).equals(other.path.getName(shared))) shared++;
            return shared;
        }
    }

    /** One run of the compiler. */
    private static final class Compilation {
        final File folder;
        final List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();
        final Map<String, FileObject> sourceOfClass = new LinkedHashMap<>();

        Compilation(List<Source> sources, File folder) throws IOException {
            this.folder = folder;
            Files.createDirectories(folder.toPath());
            FILES.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(folder));
            FILES.setLocation(StandardLocation.CLASS_PATH, Collections.<File>emptyList());
            JavaFileManager recording = new ForwardingJavaFileManager<JavaFileManager>(FILES) {
                @Override public JavaFileObject getJavaFileForOutput(
                        Location location, String name, JavaFileObject.Kind kind, FileObject source) throws IOException {
                    sourceOfClass.put(name, source);
                    return super.getJavaFileForOutput(location, name, kind, source);
                }
            };
            DiagnosticListener<JavaFileObject> listener = new DiagnosticListener<JavaFileObject>() {
                @Override public void report(Diagnostic<? extends JavaFileObject> diagnostic) {
                    if (diagnostic.getKind() == Diagnostic.Kind.ERROR) errors.add(diagnostic);
                }
            };
            JAVAC.getTask(null, recording, listener, Arrays.asList("-proc:none", "-nowarn"), null, sources).call();
        }
    }

    public static void main(String[] args) throws IOException {
        out = new PrintStream(System.out, true, "UTF-8");
        List<Source> all = new ArrayList<>();
        for (int i = 1; i < args.length; i++) all.add(new Source(i - 1, args[i]));
        List<Source> pending = new ArrayList<>(all);
        while (!pending.isEmpty()) build(pending.get(0), all, pending, new File(args[0]));
    }

    /**
     * Compiles a source with as many of the others as go with it. Those that have errors, or that
     * declare its classes again, are left out. It settles the source, and the others in its folder that built.
     */
    private static void build(final Source root, List<Source> all, List<Source> pending, File output)
            throws IOException {
        List<Source> sources = new ArrayList<>(all);
        // Of two classes with one name, the compiler keeps the first.
        Collections.sort(sources, new Comparator<Source>() {
            @Override public int compare(Source a, Source b) { return nearness(b) - nearness(a); }

            private int nearness(Source s) {
                return s == root ? Short.MAX_VALUE : 100 * root.sharedFolders(s) - s.path.getNameCount();
            }
        });
        File folder = new File(output, Integer.toString(root.index));
        Compilation first = new Compilation(sources, folder);
        Compilation last = first;
        while (!last.errors.isEmpty()) {
            Set<JavaFileObject> faulty = new HashSet<>();
            for (Diagnostic<? extends JavaFileObject> error : last.errors) faulty.add(error.getSource());
            faulty.remove(root);
            if (!sources.removeAll(faulty)) {
                printErrors(root, first, last);
                pending.remove(root);
                return;
            }
            last = new Compilation(sources, folder);
        }
        for (Source source : sources) {
            if (source.path.getParent().equals(root.path.getParent()) && pending.remove(source)) {
                printPrograms(source, root, last);
            }
        }
    }

    private static void printPrograms(Source source, Source root, Compilation compiled) throws IOException {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {compiled.folder.toURI().toURL()}, null)) {
            List<String> programs = new ArrayList<>();
            for (Map.Entry<String, FileObject> entry : compiled.sourceOfClass.entrySet()) {
                if (entry.getValue() != source) continue;
                try {
                    Class<?> type = Class.forName(entry.getKey(), false, loader); // This runs none of its code.
                    boolean isPublic = Modifier.isPublic(type.getModifiers());
                    if (canStart(type)) programs.add(isPublic ? 0 : programs.size(), type.getName());
                } catch (ClassNotFoundException | LinkageError | SecurityException refused) {
                    // Then java would refuse it too.
                }
            }
            for (String name : programs) out.println("program " + source.index + " " + root.index + " " + name);
        }
    }

    private static boolean canStart(Class<?> type) {
        List<Method> methods = new ArrayList<>(Arrays.asList(type.getMethods()));
        for (Class<?> c = type; c != null; c = c.getSuperclass()) Collections.addAll(methods, c.getDeclaredMethods());
        for (Method method : methods) {
            if (!method.getName().equals("main") || method.getReturnType() != void.class) continue;
            int modifiers = method.getModifiers();
            boolean takesArguments = Arrays.equals(method.getParameterTypes(), new Class<?>[] {String[].class});
            boolean isClassic = takesArguments && Modifier.isPublic(modifiers) && Modifier.isStatic(modifiers);
            boolean isModern = (takesArguments || method.getParameterCount() == 0) && !Modifier.isPrivate(modifiers);
            // A static main that is only inherited is the same program again.
            boolean isOwn = Modifier.isStatic(modifiers) ? method.getDeclaringClass() == type : canConstruct(type);
            if (isOwn && (isClassic || isModern && STARTS_ANY_MAIN)) return true;
        }
        return false;
    }

    private static boolean canConstruct(Class<?> type) {
        try {
            boolean isPrivate = Modifier.isPrivate(type.getDeclaredConstructor().getModifiers());
            return !isPrivate && !Modifier.isAbstract(type.getModifiers());
        } catch (NoSuchMethodException none) {
            return false;
        }
    }

    /** Prints the source's errors from the first try. If it had none there, it needed a file that was left out. */
    private static void printErrors(Source source, Compilation first, Compilation last) throws IOException {
        List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> error : first.errors) {
            if (error.getSource() == source) errors.add(error);
        }
        if (errors.isEmpty()) errors = last.errors;
        String[] lines = source.getCharContent(true).toString().split("\r\n|\r|\n", -1);
        for (Diagnostic<? extends JavaFileObject> error : errors.subList(0, Math.min(errors.size(), 5))) {
            int line = (int) error.getLineNumber();
            String text = source.path + ":" + line + ": error: " + error.getMessage(Locale.ROOT);
            text = text.replace("illegal character: '\\ufffd'", "this text is not UTF-8");
            if (1 <= line && line <= lines.length) text += "\n" + lines[line - 1].replace('\ufffd', '?');
            for (String part : text.split("[\r\n]")) {
                out.println("error " + source.index + " " + part.substring(0, Math.min(part.length(), 1000)));
            }
        }
    }
}
