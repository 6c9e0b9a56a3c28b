function disp(model)
  fprintf('  MedianRelationalGLVQModel with prototypes %s (counted from 0)\n', mat2str(model.indices'));
end
