import java.io.*;
import java.lang.reflect.Method;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/**
 * Runs many of secc's jars in one JVM. Each line of input names a jar. The answer is a line with
 * its status and, in Base64, what it wrote to each stream, all separated by commas.
 */
public class Host {
    public static void main(String[] arguments) throws IOException {
        PrintStream answers = System.out;
        BufferedReader jars = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Base64.Encoder base64 = Base64.getEncoder();
        for (String jar; (jar = jars.readLine()) != null; ) {
            ByteArrayOutputStream output = new ByteArrayOutputStream(), report = new ByteArrayOutputStream();
            System.setOut(new PrintStream(output));
            System.setErr(new PrintStream(report));
            int status = run(new File(jar));
            answers.print(status + "," + base64.encodeToString(output.toByteArray()) + "," + base64.encodeToString(report.toByteArray()) + "\n");
            answers.flush();
        }
    }

    private static int run(File jar) {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toURI().toURL()})) {
            Method run = loader.loadClass("sec.Machine").getDeclaredMethod("run", String[].class);
            run.setAccessible(true);
            return (Integer) run.invoke(null, (Object) new String[0]);
        } catch (Throwable failure) {
            failure.printStackTrace();
            return -1;
        }
    }
}
