// The API's reference. Someone who is signed in can try requests without a token.
const root = document.getElementById("api");
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

// As it comes, Swagger UI has links inside buttons, text in no landmark, and no h2.
const accessible = ({ React: { createElement: tag } }) => ({
  components: { DeepLink: ({ text }) => tag("span", null, text) },
  wrapComponents: {
    InfoContainer: (Info) => (props) => tag("section", { "aria-label": "About" }, tag(Info, props)),
    operations: (List) => (props) => tag("div", null, tag("h2", null, "Endpoints"), tag(List, props)),
  },
});

SwaggerUIBundle({
  domNode: root,
  url: root.dataset.schema,
  validatorUrl: null,
  deepLinking: true,
  syntaxHighlight: false, // its colours have too little contrast
  plugins: [accessible],
  defaultModelsExpandDepth: -1,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = root.dataset.csrf;
    return request;
  },
});
