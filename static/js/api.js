// The API's reference. Someone who is signed in can try requests without a token.
const root = document.getElementById("api");

SwaggerUIBundle({
  domNode: root,
  url: root.dataset.schema,
  validatorUrl: null,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = root.dataset.csrf;
    return request;
  },
});
